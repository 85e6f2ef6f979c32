package org.scmptcp.engine.pipeline;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.engine.fake.Operator.assertRefused;
import static org.scmptcp.engine.fake.Operator.path;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Header;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.wire.Version;

/** Other applications' rules, in switch 3 of a line from 1 to 5 that has a longer way round beside it. */
class FilterTest {
    private final Operator op = new Operator(Graphs.lattice(2, 5), 1, 5, 0);
    private final Fabric fabric = op.fabric;
    private final Nic other = fabric.host(5, "10.0.0.3", 1e8);
    private final Filter toServer = Filter.builder().dstMac(op.server.mac).dstMask(Frames.BROADCAST).build();

    @BeforeEach
    void keepThePolicyOut() {
        fabric.set(Settings.POLICY, Policy.SHORTEST);
    }

    /** The switches that a frame comes into without a label. */
    private String bareAt(Nic from, Nic to, byte[] frame) {
        StringBuilder switches = new StringBuilder();
        fabric.wireListener = (port, seen) -> switches.append(Header.of(seen).isLabel() ? "" : port.switchId());
        fabric.carry(from, to, frame);
        return switches.toString();
    }

    private String bareAt(Nic from, Nic to) {
        return bareAt(from, to, from.datagramTo(to));
    }

    @Test
    void plainFramesThatItCouldMatchComeWithoutALabelUntilItGoes() {
        Map<HostKey, Set<PlainRule>> before =
                Map.copyOf(Maps.transformValues(fabric.tables.plainRules(), Set::copyOf));
        fabric.filter("3", List.of(toServer));
        assertEquals(List.of("13", "1", "5"),
                List.of(bareAt(op.client, op.server), bareAt(op.client, other), bareAt(op.server, op.client)));

        fabric.filter("3", List.of());
        assertEquals("1", bareAt(op.client, op.server));
        fabric.time.run(4000);
        assertEquals(before, Maps.transformValues(fabric.tables.plainRules(), Set::copyOf));
    }

    @Test
    void filterOfOnePortLeavesTheOthersAlone() {
        fabric.filter("3", List.of(Filter.builder().inPort(4L).build()));
        assertEquals(List.of("1", "53"), List.of(bareAt(op.client, op.server), bareAt(op.server, op.client)));
    }

    @Test
    void tooManyFiltersCountAsOneForEverything() {
        fabric.filter("3", IntStream.rangeClosed(0, Filter.LIMIT).mapToObj(vlan -> Filter.builder().vlan(vlan).build())
                .collect(toList()));
        assertTrue(bareAt(op.client, other).contains("3"));
    }

    @Test
    void neighboursOfARuleThatForwardsKnowWhereItsFramesGo() {
        fabric.filter("3", List.of(Filter.builder().forwards(true).build()));
        List<String> seenAt = new ArrayList<>();
        fabric.wireListener = (port, seen) -> seenAt.add(port.switchId() + (Header.of(seen).isLabel() ? " label" : ""));
        fabric.tell((engine, nowMs) ->
                List.of(dataplane -> dataplane.send(Graphs.port(3, 4), op.client.datagramTo(op.server))));
        fabric.time.run(20);

        assertEquals(List.of(List.of("4", "5 label"), 1), List.of(seenAt, op.server.received.size()));
    }

    @Test
    void flowThatItCouldMatchIsNotSteeredAcrossItAndAnyOtherIs() {
        fabric.filter("3", List.of(Filter.builder().srcPort(Talk.SERVER_PORT).build()));
        Talk.Leg filtered = op.first().open();
        new Talk(fabric, Version.V1, 0, 2).first(op.client, op.server).between(op.client.to(op.server, 4000, 80))
                .open().assertSteered();

        assertEquals("53", bareAt(op.server, op.client, filtered.data(Direction.REVERSE, 0)));
        assertEquals("It has no rules. " + PlainCause.FILTERED.explanation,
                op.reports.explain(filtered.ends.tuple()).summary());
    }

    @Test
    void filterOnASourceBarsOnlyTheFlowsWhoseLabelsHaveIt() {
        Operator far = new Operator(Graphs.lattice(1, 15), 1, 15, 0);
        Talk.Leg leg = far.first().open();
        Map<String, Long> sources = new HashMap<>();
        far.fabric.wireListener = (port, seen) -> sources.put(port.switchId(), Header.of(seen).srcMac());
        far.fabric.carry(far.client, far.server, leg.data(Direction.FORWARD, 0));
        long written = sources.get("7");
        assertNotEquals(far.client.mac, written);

        long guest = 0x5254_0012_3456L;
        far.fabric.filter("7", List.of(Filter.builder().srcMac(guest).srcMask(Frames.BROADCAST).build()));
        far.fabric.time.run(100);
        assertEquals(1, far.engine.flowCount());
        far.fabric.filter("7", List.of(Filter.builder().srcMac(written).srcMask(Frames.BROADCAST).build()));
        far.fabric.time.run(100);
        assertEquals(0, far.engine.flowCount());
    }

    @Test
    void steeredFlowGivesWayWithoutLossAndComesBack() {
        Talk.Leg leg = op.first().open();
        fabric.plainMs = () -> 5;
        fabric.time.after(20, () -> fabric.filter("3", List.of(toServer)));
        assertEquals(Set.of(), leg.losses(100));
        assertEquals("13", bareAt(op.client, op.server, leg.data(Direction.FORWARD, 0)));
        assertEquals(0, op.engine.flowCount());

        fabric.time.after(20, () -> fabric.filter("3", List.of()));
        assertEquals(Set.of(), leg.losses(100));
        leg.sendUntilSteered().assertSteered();
        assertEquals(1, fabric.connections().size());
    }

    @Test
    void flowIsNotMovedAcrossIt() {
        Talk.Leg leg = op.first().open();
        fabric.filter("7", List.of(toServer));
        assertRefused(ScmptcpException.Kind.CONFLICT, "path", () -> op.reroute(leg, "1672345"));
        op.pin(leg, "1672345");
        fabric.time.run(1000);
        assertEquals("12345", path(leg));

        fabric.filter("7", List.of());
        fabric.time.run(1000);
        assertEquals("1672345", path(leg));
    }

    @Test
    void flowThatIsSlowToLeaveItsRouteGivesWayToo() {
        Talk.Leg leg = op.first().open();
        fabric.installMs = rules -> 1500;
        Operator.reroute(fabric, leg, List.of("1", "2", "7", "8", "9", "4", "5"));
        fabric.filter("3", List.of(toServer));
        fabric.time.run(2 * Fabric.INSTALL_MS);

        fabric.wireListener = (port, seen) -> assertFalse(port.switchId().equals("3") && Header.of(seen).isLabel());
        leg.path();
    }
}
