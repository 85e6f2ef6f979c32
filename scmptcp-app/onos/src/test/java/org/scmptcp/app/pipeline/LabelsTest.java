package org.scmptcp.app.pipeline;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.app.install.FakeOnos.port;
import static org.scmptcp.app.pipeline.Metadata.ACK;
import static org.scmptcp.app.pipeline.Metadata.FIN;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.onlab.packet.MacAddress;
import org.onlab.packet.VlanId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.TrafficSelector;
import org.scmptcp.app.install.FakeOnos;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.PlainRule.Takes;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.PortVlans;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** Follows frames along a chain of switches, each with hosts at the ports 1 and 2 and its links from port 3 on. */
class LabelsTest {
    private static final long SENDER = 0x0a00_0000_1000L;
    private static final long RECEIVER = 0xfcff_ffff_2000L;
    private static final int ID = 0xabc;
    private static final int FIRST_LINK = 3;

    private final FakeOnos onos = new FakeOnos();
    /** Of the link by which a frame enters each switch, and of that by which it leaves. */
    private final List<Port> ins = new ArrayList<>();
    private final List<Port> outs = new ArrayList<>();
    private final List<TrafficSelector> copies = new ArrayList<>();
    private Alphabet alphabet;
    private int vlan = Frame.UNTAGGED;

    /** All have so many links. In each, frames come and go at the given places of the alphabet. */
    private void chain(int switches, int degree, int inPlace, int outPlace) {
        List<Long> links = LongStream.range(FIRST_LINK, FIRST_LINK + degree).boxed().collect(toList());
        alphabet = Alphabet.of(links, Set.copyOf(links));
        for (int at = 0; at < switches; at++) {
            ins.add(port(at, at == 0 ? 1 : FIRST_LINK + inPlace));
            outs.add(port(at, at == switches - 1 ? 1 : FIRST_LINK + outPlace));
            onos.rules.setUp(setup(at).build());
        }
        onos.run(2000);
    }

    private SwitchSetup.Builder setup(int at) {
        return FakeOnos.setup(at).alphabet(alphabet).blockedPorts(Set.of())
                .treePorts(alphabet.links().stream().map(number -> port(at, number.intValue())).collect(toSet()));
    }

    private int last() {
        return ins.size() - 1;
    }

    /** The label that one switch writes for a frame that is to arrive at another. */
    private Label label(Label.Kind kind, int from, int to) {
        Digits route = Digits.NONE;
        for (int at = to - 1; at > from; at--) {
            route = alphabet.turn(ins.get(at).number(), outs.get(at).number(), route, Digits.MAX).orElseThrow();
        }
        return Label.of(kind, vlan, ID, route);
    }

    private Tuple tuple() {
        return Tuple.of(vlan, Address.parse("10.0.0.1"), 1000, Address.parse("10.0.0.2"), 80);
    }

    private TrafficSelector frame() {
        return Matches.flow(tuple(), RECEIVER).matchEthSrc(MacAddress.valueOf(SENDER)).build();
    }

    private TrafficSelector.Builder labelled(Label label) {
        return DefaultTrafficSelector.builder(frame()).matchVlanId(Translation.vlanId(label.vid()))
                .matchEthDst(MacAddress.valueOf(label.dstMac()))
                .matchEthSrc(MacAddress.valueOf(label.srcMac().orElse(SENDER)));
    }

    private void add(Rule.Role role, int at, int priority, UnaryOperator<Rule.Builder> rest) {
        FlowRule rule = new SteeredRules(FakeOnos.APP, 0).steered(rest.apply(Rule.builder().role(role)
                .priority(priority)
                .tuple(tuple()).srcMac(SENDER).dstMac(RECEIVER).outPort(outs.get(at))).build());
        onos.at(outs.get(at).switchId()).rules.put(rule, rule);
    }

    private void enter(Rule.Role role, Label label) {
        add(role, 0, Rule.LOW, rule -> rule.inPort(ins.get(0)).label(label));
    }

    private void steer() {
        enter(Rule.Role.ENTRY, label(Label.Kind.STEERED, 0, last()));
        exit();
    }

    private void exit() {
        add(Rule.Role.EXIT, last(), Rule.LOW, rule -> rule.arrival(LabelMatch.arrived(Label.Kind.STEERED, vlan, ID)));
    }

    /** Gives the receiver its own switch's rules, and some more. */
    private void route(PlainRule... more) {
        onos.rules.setPlainRules(HostKey.of(RECEIVER, vlan), Stream.concat(Stream.of(more),
                Stream.of(Takes.UNLABELLED, Takes.ARRIVED).map(takes -> plain(takes, last(), null))).collect(toList()));
        onos.rules.step();
    }

    private PlainRule plain(Takes takes, int at, Label label) {
        return PlainRule.of(takes, ID, Optional.ofNullable(label), outs.get(at), last() - at);
    }

    /** Returns the frame as it leaves each switch, which it must do by the chain's port alone. */
    private List<TrafficSelector> send(long flags) {
        List<TrafficSelector> seen = new ArrayList<>();
        for (int at = 0; at <= last(); at++) {
            FakeSwitch fake = onos.at(ins.get(at).switchId());
            fake.receive(ins.get(at), DefaultTrafficSelector.builder(Iterables.getLast(seen, frame())), flags);
            Optional.ofNullable(fake.sent.remove(PortNumber.CONTROLLER)).ifPresent(copies::add);
            assertEquals(Set.of(Translation.number(outs.get(at))), fake.sent.keySet(), "in switch " + at);
            seen.add(Iterables.getOnlyElement(fake.sent.values()));
        }
        return seen;
    }

    private List<TrafficSelector> assertDelivered() {
        List<TrafficSelector> seen = send(ACK);
        assertEquals(frame(), Iterables.getLast(seen));
        return seen;
    }

    @ParameterizedTest
    @CsvSource({"2, 1, 0, 0, -1", "12, 2, 0, 1, -1", "13, 2, 1, 0, 10", "35, 4, 0, 3, -1", "35, 4, 3, 1, 4041",
        "13, 5, 0, 4, -1", "13, 15, 14, 3, 0", "4, 16, 2, 15, 4094", "3, 208, 0, 206, -1", "3, 208, 206, 207, -1"})
    void aSteeredFrameNeedsTwoRulesAndArrivesAsItWasSent(int switches, int degree, int in, int out, int tag) {
        vlan = tag;
        chain(switches, degree, in, out);
        steer();
        assertEquals(labelled(label(Label.Kind.STEERED, 0, last())).build(), assertDelivered().get(0));
        assertEquals(1, onos.at(outs.get(last()).switchId()).tracked);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 6, 17})
    void eachLinkIsReachedFromEachOtherAtEachPlaceOfTheLabel(int degree) {
        chain(1, degree, 0, 0);
        FakeSwitch fake = onos.at("of:0");
        Random random = new Random(degree);
        Digits rest = Digits.NONE;
        while (rest.length() < Digits.MAX) {
            for (long out : alphabet.ports()) {
                long in = FIRST_LINK + (out - FIRST_LINK + 1 + random.nextInt(degree - 1)) % degree;
                String expected = out + "." + (Label.ARRIVED_VID + rest.length());
                alphabet.turn(in, out, rest, Digits.MAX).ifPresent(route -> assertEquals(List.of(expected),
                        fake.receive(port(0, (int) in), labelled(Label.of(Label.Kind.STEERED, vlan, ID, route)), 0)));
            }
            rest = rest.after(alphabet.shortCodes().get(random.nextInt(alphabet.shortCodes().size())));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 20})
    void aRelayWritesTheNextLegAndTakesOnlyItsOwnKind(int lastLeg) {
        chain(21 + lastLeg, 2, 0, 1);
        exit();
        enter(Rule.Role.ENTRY, label(Label.Kind.RELAYED_LOW, 0, 20));
        add(Rule.Role.RELAY, 20, Rule.LOW, rule -> rule.label(label(Label.Kind.STEERED, 20, last()))
                .arrival(LabelMatch.arrived(Label.Kind.RELAYED_LOW, vlan, ID)));
        add(Rule.Role.RELAY, 20, Rule.HIGH, rule -> rule.label(label(Label.Kind.STEERED, 20, 21))
                .arrival(LabelMatch.arrived(Label.Kind.RELAYED_HIGH, vlan, ID)));
        assertEquals(labelled(label(Label.Kind.STEERED, 20, last())).build(), assertDelivered().get(20));
    }

    @ParameterizedTest
    @ValueSource(ints = {Frame.UNTAGGED, 10})
    void copiesAreAsTheHostSentThem(int tag) {
        vlan = tag;
        chain(14, 2, 0, 1);
        route(plain(Takes.FROM_HOSTS, 0, label(Label.Kind.PLAIN, 0, 2)),
                plain(Takes.ARRIVED, 2, label(Label.Kind.PLAIN, 2, last())));
        send(Metadata.SYN);
        steer();
        send(FIN | ACK);
        enter(Rule.Role.TAP, label(Label.Kind.STEERED, 0, last()));
        assertDelivered();
        assertEquals(Collections.nCopies(3, frame()), copies);
    }

    @ParameterizedTest
    @ValueSource(ints = {Frame.UNTAGGED, 10})
    void aPlainFrameIsRelayedAndCrossesAFilteredSwitchWithoutItsLabel(int tag) {
        vlan = tag;
        chain(18, 2, 0, 1);
        route(plain(Takes.FROM_HOSTS, 0, label(Label.Kind.PLAIN, 0, 11)),
                plain(Takes.ARRIVED, 11, label(Label.Kind.PLAIN, 11, 13)), plain(Takes.ARRIVED, 13, null),
                plain(Takes.UNLABELLED, 14, label(Label.Kind.PLAIN, 14, last())));
        List<TrafficSelector> seen = assertDelivered();
        assertEquals(List.of(13, last()), IntStream.rangeClosed(0, last()).filter(at -> seen.get(at).equals(frame()))
                .boxed().collect(toList()));
    }

    @Test
    void withoutItsExitASteeredFrameIsDeliveredByItsHostsRule() {
        chain(5, 2, 0, 1);
        route();
        enter(Rule.Role.ENTRY, label(Label.Kind.STEERED, 0, last()));
        assertDelivered();
    }

    @Test
    void aLabelThatLeadsNowhereIsDroppedAndNeverFloodedOrCopied() {
        chain(3, 2, 0, 1);
        FakeSwitch fake = onos.at("of:1");
        for (Label.Kind kind : Label.Kind.values()) {
            assertEquals(List.of(), fake.receive(ins.get(1), labelled(label(kind, 0, 1)), Metadata.SYN));
        }
        // The switch has lost the link that the label names.
        onos.rules.setUp(FakeOnos.setup(1).blockedPorts(Set.of()).alphabet(Alphabet.of(List.of(3L), Set.of(3L)))
                .build());
        onos.run(2000);
        assertEquals(List.of(), fake.receive(ins.get(1), labelled(label(Label.Kind.PLAIN, 0, 2)), 0));
    }

    @Test
    void aHostsLabelGoesNowhere() {
        vlan = 10;
        chain(1, 2, 0, 1);
        route();
        FakeSwitch fake = onos.at("of:0");
        for (Digits route = Digits.NONE; route.length() <= Digits.MAX;
                route = route.after(alphabet.shortCodes().get(0))) {
            Label label = Label.of(Label.Kind.PLAIN, vlan, ID, route);
            assertFalse(fake.receive(port(0, 3), labelled(label), 0).isEmpty());
            // At a host port, and at one on probation.
            for (int number : List.of(2, 9)) {
                assertEquals(List.of(), fake.receive(port(0, number), labelled(label), 0));
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Probe.class)
    void aProbeGoesToTheControllerOnlyFromALinkAndNoFurther(Probe probe) throws DefectException {
        chain(1, 2, 0, 1);
        Frame frame = Frame.parse(probe.frame());
        TrafficSelector.Builder fields = Matches.hostKey(HostKey.of(frame.dstMac(), frame.vlan()))
                .matchEthSrc(MacAddress.valueOf(frame.srcMac())).matchEthType((short) frame.etherType());
        FakeSwitch fake = onos.at("of:0");
        fake.receive(port(0, 3), fields, 0);
        assertEquals(Set.of(PortNumber.CONTROLLER), fake.sent.keySet());
        for (int number : List.of(2, 9)) {
            assertEquals(List.of(), fake.receive(port(0, number), fields, 0));
        }
    }

    @Test
    void aPortInTheLabelsVlansFloodsNothingThatLooksLikeOne() {
        chain(1, 2, 0, 1);
        onos.rules.setUp(setup(0)
                .vlans(Map.of(port(0, 1), PortVlans.of(Set.of(), Optional.of(Label.ARRIVED_VID + 1)))).build());
        onos.run(2000);
        TrafficSelector.Builder forged = labelled(label(Label.Kind.PLAIN, 0, 1)).matchVlanId(VlanId.NONE);
        assertEquals(List.of(), onos.at("of:0").receive(port(0, 1), forged, 0));
        assertTrue(onos.at("of:0").receive(port(0, 1), forged.matchEthDst(MacAddress.BROADCAST), 0).contains("3.4041"));
    }

    @Test
    void aRuleThatDropsKeepsAFrameFromBeingFlooded() {
        chain(1, 2, 0, 1);
        FakeSwitch fake = onos.at("of:0");
        Supplier<List<String>> outputs =
                () -> fake.receive(port(0, FIRST_LINK), DefaultTrafficSelector.builder(frame()), ACK);
        List<String> flooded = outputs.get();
        onos.rules.setPlainRules(HostKey.of(RECEIVER, vlan), List.of(PlainRule.dropAt("of:0")));
        onos.rules.step();
        assertEquals(List.of(false, List.of()), List.of(flooded.isEmpty(), outputs.get()));
        assertEquals(1, fake.rules.values().stream().filter(PlainRoute::drops).count());
        route();
        assertEquals(0, fake.rules.values().stream().filter(PlainRoute::drops).count());
    }
}
