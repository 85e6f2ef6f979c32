package org.scmptcp.app.pipeline;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.FlowId;
import org.onosproject.net.flow.FlowRule;
import org.scmptcp.app.install.FakeOnos;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

class SteeredRulesTest {
    private final SteeredRules rules = new SteeredRules(FakeOnos.APP, 0);

    private static Rule.Builder rule(Rule.Role role, Tuple tuple, Port inPort, int hostId) {
        Rule.Builder rule = Rule.builder().role(role).tuple(tuple).srcMac(1).dstMac(2).outPort(inPort)
                .label(Label.of(Label.Kind.STEERED, tuple.vlan(), hostId, Digits.NONE));
        return role.admits() ? rule.inPort(inPort)
                : rule.arrival(LabelMatch.arrived(Label.Kind.RELAYED_HIGH, tuple.vlan(), hostId));
    }

    private static Stream<Tuple> tuples() {
        return Stream.of(Frame.UNTAGGED, 0, 10, Label.ARRIVED_VID, 4094).flatMap(vlan -> Stream.of("10.0.0.", "fd00::")
                .flatMap(prefix -> Stream.of(Tuple.TCP, Tuple.UDP).map(protocol ->
                        Tuple.of(protocol, vlan, Address.parse(prefix + 2), 40_000, Address.parse(prefix + 1), 80))));
    }

    @ParameterizedTest
    @EnumSource(Rule.Role.class)
    void steeredRulesShareAnIdExactlyIfOnosTakesThemForOne(Rule.Role role) {
        Map<FlowId, FlowRule> byId = new HashMap<>();
        Map<FlowRule, FlowId> byRule = new HashMap<>();
        Random random = new Random(1);
        // With two values for each field, every rule meets itself and those that differ in one field.
        for (int i = 0; i < 3000; i++) {
            int[] bits = random.ints(12, 1, 3).toArray();
            Tuple tuple = Tuple.of(bits[11] == 1 ? Tuple.TCP : Tuple.UDP, bits[0], Address.parse("10.0.0." + bits[1]),
                    bits[2], Address.parse("10.0.0." + bits[3]), bits[4]);
            FlowRule rule = rules.steered(rule(role, tuple, FakeOnos.port(bits[5], bits[6]), bits[7])
                    .srcMac(role.admits() ? bits[8] : 1).dstMac(bits[9]).priority(bits[10] - 1).build());

            assertEquals(7, rule.appId());
            assertEquals(byId.computeIfAbsent(rule.id(), id -> rule), rule);
            assertEquals(byRule.computeIfAbsent(rule, FlowRule::id), rule.id());
        }
    }

    @ParameterizedTest
    @MethodSource("tuples")
    void aRuleIsReadBackWithItsFlowRoleAndPriority(Tuple tuple) {
        for (Rule.Role role : Rule.Role.values()) {
            for (int priority : List.of(Rule.LOW, Rule.HIGH)) {
                FlowRule rule = rules.steered(
                        rule(role, tuple, FakeOnos.port(1, 1), Label.MAX_HOST_ID).priority(priority).build());
                assertTrue(SteeredRules.isSteered(rule));
                assertEquals(!role.admits(), SteeredRules.takesLabels(rule));
                assertEquals(OldRules.of(-1, tuple, role, priority), SteeredRules.old(-1, rule));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("tuples")
    void theFirstReleasesRulesAreReadAsEntriesApart(Tuple tuple) {
        for (int priority : List.of(31_000, 31_007, 39_999)) {
            FlowRule rule = new RuleWriter(FakeOnos.APP, DeviceId.deviceId("of:1")).drop(
                    Table.ENTRY, priority, Matches.flow(tuple, 2).matchInPort(PortNumber.portNumber(1)));
            assertTrue(SteeredRules.isSteered(rule));
            assertEquals(OldRules.of(-1, tuple, Rule.Role.ENTRY, OldRules.APART), SteeredRules.old(-1, rule));
        }
    }
}
