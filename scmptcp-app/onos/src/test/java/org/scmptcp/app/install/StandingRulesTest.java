package org.scmptcp.app.install;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doThrow;
import static org.scmptcp.app.install.FakeOnos.plain;
import static org.scmptcp.app.install.FakeOnos.port;
import static org.scmptcp.app.install.FakeOnos.setup;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.onlab.packet.MacAddress;
import org.onlab.packet.VlanId;
import org.onosproject.core.DefaultApplicationId;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.criteria.Criteria;
import org.onosproject.net.flow.criteria.Criterion;
import org.onosproject.net.flow.instructions.Instructions;
import org.onosproject.net.meter.Meter;
import org.onosproject.net.meter.MeterId;
import org.scmptcp.app.pipeline.Matches;
import org.scmptcp.app.pipeline.OvsAction;
import org.scmptcp.app.pipeline.PlainRoute;
import org.scmptcp.app.pipeline.RuleWriter;
import org.scmptcp.app.pipeline.Table;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.PortVlans;
import org.scmptcp.engine.wire.Frame;

class StandingRulesTest {
    private static final DeviceId DEVICE = DeviceId.deviceId("of:1");
    private static final HostKey HOST = HostKey.of(0x1000, Frame.UNTAGGED);

    private final FakeOnos onos = new FakeOnos();
    private final Map<FlowRule, FlowRule> table = onos.at("of:1").rules;

    /** The operations on plain forwarding rules, each as its type and switch. */
    private List<String> plainSteps() {
        return onos.done.stream().filter(each -> Table.FORWARD.has(each.rule()) && PlainRoute.isPlain(each.rule()))
                .map(each -> each.type() + " " + each.rule().deviceId()).collect(toList());
    }

    private Set<MeterId> metersInUse() {
        return table.values().stream().flatMap(rule -> rule.treatment().meters().stream())
                .map(Instructions.MeterInstruction::meterId).collect(toSet());
    }

    private void settle(SwitchSetup.Builder setup) {
        onos.rules.allowSweep();
        onos.rules.setUp(setup.build());
        onos.run(2 * SwitchRules.SWEEP_MS);
        onos.done.clear();
    }

    @Test
    void entryRulesComeAfterAllOthersAndGoBeforeThem() {
        SwitchSetup setup = setup(1).build();
        onos.rules.setUp(setup);
        onos.rules.setPlainRules(HOST, List.of(plain(port(1, 1), 0)));
        assertTrue(onos.rules.pending() > 0);
        onos.rules.step();
        assertEquals(List.of(true, true, true, true, false), Lists.reverse(onos.done).stream().limit(5)
                .map(each -> Table.ENTRY.has(each.rule())).collect(toList()));
        assertSame(setup, Iterables.getOnlyElement(onos.confirmed));
        assertEquals(0, onos.rules.pending());

        onos.done.clear();
        onos.rules.allowSweep();
        onos.rules.setPlainRules(HOST, List.of());
        onos.rules.tearDown("of:1");
        onos.run(2 * Meters.SPARE_MS);
        assertTrue(onos.done.stream().limit(4).allMatch(each -> Table.ENTRY.has(each.rule())));
        assertEquals(List.of(Map.of(), List.of()), List.of(table, onos.storedMeters));
    }

    @Test
    void aSwitchWithoutHostsHasFewRulesAndNoMeters() {
        // Its links are found a moment after the switch.
        onos.rules.setUp(setup(1).hostPorts(Set.of()).copiesFloods(true).build());
        onos.run(Meters.FIRST_WAIT_MS / 2);
        settle(setup(1).hostPorts(Set.of()).edge(false));
        assertEquals(List.of(27 + Digits.MAX, 0), List.of(table.size(), onos.storedMeters.size()));
    }

    @Test
    void plainRulesComeNearestFirstAndGoFarthestFirst() {
        onos.rules.setPlainRules(HOST,
                List.of(plain(port(1, 3), 2), plain(port(2, 1), 0), plain(port(3, 3), 3), plain(port(4, 3), 1)));
        onos.rules.step();
        assertEquals(List.of("ADD of:2", "ADD of:4", "ADD of:1", "ADD of:3"), plainSteps());

        onos.done.clear();
        onos.rules.setPlainRules(HOST, List.of(plain(port(1, 4), 1), plain(port(2, 1), 0)));
        onos.rules.step();
        assertEquals(List.of("ADD of:1", "REMOVE of:3", "REMOVE of:4"), plainSteps());
    }

    @Test
    void aHostThatMovesIsKnownOnlyAtItsNewPort() {
        for (int number : List.of(1, 2)) {
            onos.rules.setPlainRules(HOST, List.of(plain(port(1, number), 0)));
            onos.rules.step();
        }
        assertEquals(List.of(Criteria.matchInPort(PortNumber.portNumber(2))), table.values().stream()
                .filter(Table.SOURCE::has).map(rule -> rule.selector().getCriterion(Criterion.Type.IN_PORT))
                .collect(toList()));
    }

    @Test
    void aPortThatGetsVlansNeverRefusesItsOwn() {
        settle(setup(1));
        onos.afterEachOperation = () -> assertTrue(onos.at("of:1").receive(port(1, 1),
                Matches.all().matchEthDst(MacAddress.BROADCAST).matchVlanId(Translation.vlanId(10)), 0)
                .contains("3.10"));
        for (Map<Port, PortVlans> vlans : List.<Map<Port, PortVlans>>of(
                Map.of(port(1, 1), PortVlans.of(Set.of(10), Optional.empty())), Map.of())) {
            settle(setup(1).vlans(vlans));
        }
        assertEquals(3, onos.confirmed.size());
    }

    @Test
    void aSwitchThatRefusesItsTablesGetsNoEntryRuleUntilItRelents() {
        onos.refuses = Table.FLOOD::has;
        settle(setup(1));
        assertEquals(List.of(List.of(), Set.of(DEVICE)), List.of(onos.confirmed, onos.rules.refusing()));
        assertFalse(table.values().stream().anyMatch(Table.ENTRY::has));

        onos.refuses = rule -> false;
        onos.run(2 * StagedUpdate.TIMEOUT_MS);
        assertEquals(List.of(1, Set.of()), List.of(onos.confirmed.size(), onos.rules.refusing()));
    }

    @Test
    void aSwitchThatRefusesTrackingForwardsAndIsAskedAgainLater() {
        onos.refuses = Table.MARK::has;
        settle(setup(1));
        onos.run(StagedUpdate.TIMEOUT_MS);
        assertEquals(List.of(1, Set.of(DEVICE)), List.of(onos.confirmed.size(), onos.rules.notCopying().keySet()));
        assertFalse(table.values().stream().anyMatch(OvsAction::isIn));

        onos.refuses = rule -> false;
        onos.run(SwitchRules.REFUSAL_MS);
        assertEquals(Map.of(), onos.rules.notCopying());
        assertTrue(table.values().stream().anyMatch(Table.MARK::has));
    }

    @Test
    void aRefusedPlainRuleIsReportedAndTriedAgain() {
        onos.refuses = PlainRoute::isPlain;
        onos.rules.setPlainRules(HOST, List.of(plain(port(1, 3), 1)));
        settle(setup(1));
        assertEquals(1, onos.confirmed.size());
        assertFalse(onos.reported.isEmpty());

        onos.refuses = rule -> false;
        onos.run(2 * StagedUpdate.TIMEOUT_MS);
        assertEquals(List.of("ADD of:1"), plainSteps());
    }

    @Test
    void aSwitchThatHangsHoldsUpTheOthersOnlyOnce() {
        onos.hanging.put(DEVICE, new ArrayList<>());
        for (int number : List.of(3, 4)) {
            onos.rules.setPlainRules(HOST, List.of(plain(port(1, number), 1), plain(port(2, number), 2)));
            onos.run(2 * StagedUpdate.TIMEOUT_MS);
        }
        assertEquals(List.of("ADD of:2", "ADD of:2"), plainSteps());

        onos.service.apply(Iterables.getOnlyElement(onos.hanging.remove(DEVICE)));
        onos.run(2 * StagedUpdate.TIMEOUT_MS);
        assertEquals(List.of(Instructions.createOutput(PortNumber.portNumber(4))),
                Iterables.getOnlyElement(table.values()).treatment().immediate());
    }

    @Test
    void aSwitchThatWasAwayCatchesUp() {
        onos.rules.setPlainRules(HOST, List.of(plain(port(1, 3), 1)));
        settle(setup(1));
        onos.away.add(DEVICE);
        onos.rules.tearDown("of:1");
        onos.rules.setPlainRules(HOST, List.of());
        onos.run(1000);
        assertEquals(List.of(List.of(), 0), List.of(onos.done, onos.rules.pending()));

        onos.away.clear();
        onos.rules.audit(DEVICE);
        settle(setup(1).treePorts(Set.of()));
        assertFalse(table.values().stream().anyMatch(PlainRoute::isPlain));
        assertEquals(List.of("FLOOD"), onos.at("of:1").receive(port(1, 3),
                Matches.all().matchEthDst(MacAddress.BROADCAST).matchVlanId(VlanId.NONE), 0));
    }

    @Test
    void aNewTermTakesOverRulesAndMetersAndNeverLeavesAGap() {
        settle(setup(1));
        Set<MeterId> before = metersInUse();
        onos.beginTerm();
        onos.run(2 * SwitchRules.SWEEP_MS);
        onos.afterEachOperation = () -> assertTrue(Table.COPY.has(Iterables.getLast(onos.done).rule()));
        settle(setup(1));
        assertEquals(List.of(before, before.size()), List.of(metersInUse(), onos.storedMeters.size()));
    }

    @Test
    void anEarlierReleasesRulesGoOnlyAfterTheRecovery() {
        FlowRule old = new RuleWriter(FakeOnos.APP, DEVICE).rule(Table.ENTRY, 20_000,
                Matches.all().matchEthDst(MacAddress.valueOf(1)),
                DefaultTrafficTreatment.builder().setOutput(PortNumber.portNumber(1)));
        FlowRule foreign = new RuleWriter(new DefaultApplicationId(8, "other"), DEVICE)
                .drop(Table.ENTRY, 100, Matches.all());
        Stream.of(old, foreign).forEach(rule -> table.put(rule, rule));
        onos.rules.setUp(setup(1).build());
        onos.run(2 * SwitchRules.SWEEP_MS);
        assertTrue(table.containsKey(old));

        onos.rules.allowSweep();
        onos.rules.step();
        assertEquals(List.of(false, true), List.of(table.containsKey(old), table.containsKey(foreign)));
    }

    @Test
    void noRuleThatNeedsTheDriverGoesToAMasterWithoutIt() {
        onos.served = false;
        settle(setup(1));
        assertFalse(table.values().stream().anyMatch(OvsAction::isIn));
        onos.served = true;
        onos.rules.step();
        assertTrue(table.values().stream().anyMatch(OvsAction::isIn));
    }

    @Test
    void aMeterIsReplacedWhenItsRateChangesAndNoRuleEverLacksOne() {
        settle(setup(1));
        assertEquals(10, metersInUse().size());
        onos.afterEachOperation = () -> assertTrue(
                onos.storedMeters.stream().map(Meter::meterCellId).collect(toSet()).containsAll(metersInUse()));
        settle(setup(1).portRate(77));
        onos.run(2 * Meters.SPARE_MS);
        assertEquals(List.of(10, 10), List.of(metersInUse().size(), onos.storedMeters.size()));
        assertEquals(2, onos.storedMeters.stream()
                .filter(meter -> meter.bands().iterator().next().rate() == 77).count());
        settle(setup(1).portRate(0));
        onos.run(2 * Meters.SPARE_MS);
        assertEquals(8, onos.storedMeters.size());
    }

    @Test
    void aSwitchThatHasReturnedUsesItsMetersOnlyOnceItHasShownThem() {
        settle(setup(1));
        Set<MeterId> before = metersInUse();
        onos.answersPolls = false;
        onos.meters.doubt(DEVICE);
        onos.rules.audit(DEVICE);
        settle(setup(1));
        assertEquals(Set.of(), metersInUse());

        onos.answersPolls = true;
        onos.run(2 * SwitchRules.SWEEP_MS);
        assertEquals(List.of(before, before.size()), List.of(metersInUse(), onos.storedMeters.size()));
    }

    @Test
    void aSwitchWithoutMetersCopiesNoTcp() {
        doThrow(new IllegalArgumentException()).when(onos.meterService).submit(any());
        settle(setup(1));
        onos.run(Meters.PATIENCE_MS + SwitchRules.SWEEP_MS);
        assertEquals(Map.of(DEVICE, "it has no meters"), onos.rules.notCopying());
        assertFalse(table.values().stream().anyMatch(OvsAction::isIn));
    }
}
