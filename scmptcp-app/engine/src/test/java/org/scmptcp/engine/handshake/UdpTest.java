package org.scmptcp.engine.handshake;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.engine.fake.Operator.assertRefused;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.AtomicDouble;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.api.ScmptcpException.Kind;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.UdpCopies;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.fake.UdpStream;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.load.FlowSample;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.operate.SubflowSnapshot;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.report.PlainFlowScan;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/** Which UDP is steered, and what then becomes of it. There are two equal ways from switch 1 to switch 4. */
class UdpTest {
    private static final long MEETING_MS = 1500;

    private final List<Link> links = Graphs.lattice(2, 2);
    private final Fabric fabric = new Fabric(links);
    private final Nic sender = fabric.host(1, "10.0.0.1", 100e6);
    private final Nic receiver = fabric.host(4, "10.0.0.2", 100e6);
    private final UdpStream stream = new UdpStream(fabric, sender, 50_000, receiver, 443);

    UdpTest() {
        fabric.time.run(Fabric.PROBATION_MS);
    }

    private UdpStream steered(double bps) {
        stream.start(bps);
        fabric.time.run(MEETING_MS);
        assertTrue(stream.isSteered());
        return stream;
    }

    private Link firstLink(String path) {
        return links.stream().filter(link -> path.startsWith(link.src().switchId() + link.dst().switchId()))
                .findAny().orElseThrow();
    }

    private String journal() {
        return fabric.engine.reports().eventsAfter(0).events().map(event -> event.atMs + " ms: " + event.message())
                .collect(joining("\n"));
    }

    private void assertNoneLost(UdpStream each) {
        each.stop();
        fabric.time.run(100);
        assertEquals(each.sent, each.arrived());
    }

    private void sample(byte[] frame, int rate) {
        fabric.tell((engine, nowMs) -> engine.flowSample(nowMs,
                new FlowSample(Optional.of(sender.port), Optional.empty(), Arrays.copyOf(frame, 128),
                        (long) rate * frame.length)));
    }

    @ParameterizedTest
    @CsvSource({"10.0.1., -1", "fd00::, -1", "10.0.1., 10", "fd00::, 10"})
    void aLargeFlowIsSteeredWhereItIsAndEndsWhenIdle(String prefix, int vlan) {
        UdpStream flow = new UdpStream(
                fabric, fabric.host(1, prefix + 1, 100e6, vlan), 50_000, fabric.host(4, prefix + 2, 100e6, vlan), 443);
        fabric.time.run(Fabric.PROBATION_MS);
        String plain = flow.path();
        flow.start(20e6);
        fabric.time.run(MEETING_MS);
        assertTrue(flow.isSteered() && flow.back().isSteered());

        int copies = fabric.packetIns;
        fabric.time.run(60_000);
        assertEquals(List.of(plain, 0L, 1L, copies), List.of(
                flow.path(), fabric.counted(Counter.MOVED), fabric.counted(Counter.UDP_FLOWS), fabric.packetIns));
        assertNoneLost(flow);
        fabric.time.run(35_000);
        fabric.assertNothingRemains();
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, 5000})
    void oneOfTwoFlowsLeavesTheirBottleneckOnce(int pollMs) {
        fabric.pollMs = pollMs;
        UdpStream other = new UdpStream(fabric, sender, 50_001, receiver, 443).start(18e6);
        steered(18e6);
        fabric.time.run(30_000);
        assertNotEquals(stream.path(), other.path());
        fabric.time.run(120_000);
        assertEquals(1, fabric.counted(Counter.MOVED), this::journal);
        assertNoneLost(stream);
    }

    @Test
    void bulkLeavesAFlowThatHasSpedUpAndDoesNotYield() {
        List<Talk.Leg> bulk = IntStream.rangeClosed(1, 2).mapToObj(i -> new Talk(fabric, Version.V1, 0, i)
                .first(fabric.host(1, "10.1.0." + i, 100e6), fabric.host(4, "10.2.0." + i, 100e6)).open())
                .collect(toList());
        UdpStream slow = new UdpStream(fabric, sender, 50_001, receiver, 443).start(11e6);
        Supplier<List<Talk.Leg>> beside =
                () -> bulk.stream().filter(leg -> Operator.path(leg).equals(slow.path())).collect(toList());
        double[] besideBps = {14e6};
        Set<Talk.Leg> crowded = new HashSet<>();
        bulk.forEach(leg -> leg.stream(Direction.FORWARD, () -> crowded.contains(leg)
                ? besideBps[0] : 24e6 / (2 - crowded.size())));
        Runnable play = () -> IntStream.range(0, 30).forEach(second -> {
            List<Talk.Leg> now = beside.get();
            crowded.retainAll(now);
            crowded.addAll(now);
            fabric.time.run(1000);
        });
        play.run();
        assertEquals(1, beside.get().size(), this::journal);

        new UdpStream(fabric, sender, 50_001, receiver, 443).start(12.5e6);
        besideBps[0] = 1.5e6;
        play.run();
        assertEquals(List.of(), beside.get());
    }

    @Test
    void aLoneFlowThatNearlyFillsItsLinkStays() {
        fabric.pollMs = 5000;
        steered(24e6);
        fabric.time.run(60_000);
        assertEquals(0, fabric.counted(Counter.MOVED), this::journal);
    }

    @Test
    void bothDirectionsAreOneFlowAndLoadTheirLinksWithoutGivingWay() {
        UdpStream back = stream.back().start(10e6);
        steered(20e6);
        fabric.time.run(10_000);
        assertEquals(List.of(1, true), List.of(fabric.engine.flowCount(), back.isSteered()));
        LinkLoad load = fabric.engine.load(fabric.engine.topology().edge(firstLink(stream.path())).orElseThrow());
        assertEquals(Fabric.LINK_BPS - 20e6, load.availableBps(), 1e6);
    }

    @Test
    void answersFromAnotherAddressGetRulesThatFit() {
        steered(1e6);
        UdpStream back = new UdpStream(fabric, receiver, sender,
                Ends.of(stream.tuple().reversed(), 0x02000000aa01L, sender.mac)).start(1e6);
        fabric.time.run(2 * MEETING_MS);
        assertEquals(List.of(1, true, true), List.of(fabric.engine.flowCount(), stream.isSteered(), back.isSteered()));
    }

    @Test
    void tcpWithTheSamePortsIsAnotherFlow() {
        Talk.Leg leg = new Talk(fabric, Version.V1, 0, 1).first(sender, receiver).open();
        UdpStream twin =
                new UdpStream(fabric, sender, leg.ends.tuple().srcPort(), receiver, leg.ends.tuple().dstPort());
        fabric.time.run(Fabric.STEER_MS);
        assertFalse(twin.isSteered());
        twin.start(1e6);
        fabric.time.run(MEETING_MS);
        assertEquals(2, fabric.engine.flowCount());
        fabric.time.run(40_000);
        assertEquals(List.of(false, true), List.of(fabric.tables.steers(sender.port, leg.ends), twin.isSteered()));
    }

    @Test
    void requestsBurstsAndTricklesCostNoRules() {
        IntStream.range(0, 60).forEach(i -> fabric.send(sender, stream.frame));
        for (int i = 0; i < 300; i++) {
            Ends request = sender.udpTo(receiver, 10_000 + i, 53);
            fabric.carry(sender, receiver, Frames.udp(request, 80));
            fabric.carry(receiver, sender, Frames.udp(receiver.udpTo(sender, 53, 10_000 + i), 1200));
            fabric.send(sender, Frames.udp(sender.udpTo(receiver, 123, 123), 200));
            fabric.time.run(100);
        }
        assertEquals(0, fabric.installs);
        assertEquals(Optional.of(PlainCause.UDP), fabric.engine.reports().explain(stream.tuple()).plainCause());
    }

    /** Each tuple of the flood lasts, at 4 kbit/s. */
    @Test
    void aFloodOfTuplesCostsNoRulesAndHidesNoLargeFlow() {
        Random random = new Random(1);
        AtomicDouble largeShare = new AtomicDouble();
        fabric.time.every(1, () -> fabric.send(sender, random.nextDouble() < largeShare.get() ? stream.frame
                : Frames.udp(sender.udpTo(receiver, 10_000 + random.nextInt(200), 9), 100)));
        int before = fabric.packetIns;
        fabric.time.run(20_000);
        assertEquals(0, fabric.installs);
        assertEquals(20 * UdpCopies.PER_S, fabric.packetIns - before, UdpCopies.PER_S + 1);

        largeShare.set(0.1);
        fabric.time.run(5000);
        assertEquals(List.of(1, true), List.of(fabric.engine.flowCount(), stream.isSteered()));
    }

    /** Every tenth packet is the trickle's, at 20 kbit/s. The others seldom have the same ports. */
    @Test
    void aTrickleIsNotCreditedWithItsPortsLargePackets() {
        Random random = new Random(1);
        fabric.time.every(2, () -> fabric.send(sender, random.nextInt(10) == 0 ? Frames.udp(stream.ends, 50)
                : Frames.udp(sender.udpTo(receiver, 10_000 + random.nextInt(30_000), 9), 1250)));
        fabric.time.run(20_000);
        assertFalse(stream.isSteered());
    }

    /** At first each has one copy in 3 s. */
    @Test
    void hundredsOfLargeFlowsBehindOneMeterAreAllFound() {
        Random random = new Random(1);
        List<byte[]> frames = IntStream.range(0, 300)
                .mapToObj(i -> Frames.udp(sender.udpTo(receiver, 10_000 + i, 443), 1250)).collect(toList());
        fabric.time.every(2, () -> fabric.send(sender, frames.get(random.nextInt(frames.size())), 15_000));
        fabric.time.run(20_000);
        assertTrue(fabric.engine.flowCount() > frames.size() / 2, () -> fabric.engine.flowCount() + " were found");
    }

    /** A switch copies none of these, but sFlow samples them, and a stranger's frames are all copied. */
    @Test
    void groupsFragmentsAndSflowsOwnAreNeverSteered() {
        fabric.set(Settings.SFLOW_ADDRESS, "127.0.0.1:7000");
        byte[] fragment = stream.frame.clone();
        fragment[20] = 0x20;
        List<byte[]> frames = List.of(fragment,
                Frames.udp(Ends.of(stream.tuple(), sender.mac, 0x01005e010101L), 1250),
                Frames.udp(Ends.of(stream.tuple(), sender.mac, Frames.BROADCAST), 1250),
                Frames.udp(sender.udpTo(receiver, 50_000, 6343), 1250),
                Frames.udp(sender.udpTo(receiver, 50_000, 7000), 1250),
                Frames.udp(sender.udpTo(receiver, 0, 0), 1250));
        for (int i = 0; i < 100; i++) {
            for (byte[] frame : frames) {
                fabric.carry(sender, receiver, frame);
                fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.copy(sender.port, frame)));
                sample(frame, 50);
            }
        }
        assertEquals(0, fabric.installs);
    }

    @Test
    void damagedPacketsDoNoHarm() {
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            byte[] frame = Frames.mutate(Frames.udp(stream.ends, 50), random);
            fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.copy(sender.port, frame)));
        }
        assertEquals(0, fabric.installs);
    }

    @Test
    void sflowFindsAFlowThatNoSwitchCopies() {
        UdpStream vxlan = new UdpStream(fabric, sender, 50_000, receiver, 4789).start(1e6);
        fabric.time.run(5000);
        for (int i = 0; i < 3; i++) {
            assertFalse(vxlan.isSteered());
            sample(vxlan.frame, 1000);
            fabric.time.run(2000);
        }
        assertTrue(vxlan.isSteered());
        fabric.time.every(1000, () -> sample(vxlan.frame, 1000));
        fabric.time.run(12_000);
        assertEquals(List.of(1), fabric.engine.reports().links().stream()
                .filter(link -> link.name.src().equals(sender.port) && link.flows > 0).map(link -> link.flows)
                .collect(toList()));
    }

    @ParameterizedTest
    @CsvSource({"443, true", "80, false"})
    void theScopeHolds(String ports, boolean inside) {
        fabric.set(Settings.SCOPE_PORTS, ports);
        stream.start(1e6);
        fabric.time.run(MEETING_MS);
        assertEquals(inside, stream.isSteered());
    }

    @Test
    void itIsDrainedAndRepaired() {
        String first = steered(1e6).path();
        Drain drain = Drain.ofLink(firstLink(first), 0);
        fabric.tell((engine, nowMs) -> engine.drain(nowMs, drain));
        fabric.time.run(500);
        String second = stream.path();
        assertEquals(Set.of("124", "134"), Set.of(first, second));
        fabric.tell((engine, nowMs) -> engine.restore(nowMs, drain.id()));
        assertNoneLost(stream);

        fabric.cut(firstLink(second));
        fabric.time.run(500);
        assertEquals(List.of(first, true, 1L),
                List.of(stream.path(), stream.isSteered(), fabric.counted(Counter.REPAIRED)));
    }

    @Test
    void itIsHandedOverBeforeItsLinkEnds() {
        String first = steered(1e6).path();
        long nowMs = fabric.time.nowMs();
        ContactPlan plan =
                ContactPlan.of(nowMs, nowMs + 600_000, List.of(Contact.between(firstLink(first), nowMs, nowMs + 5000)));
        fabric.tell((engine, atMs) -> engine.planChanged(atMs, Optional.of(plan)));
        fabric.time.run(5000);
        fabric.cut(firstLink(first));
        fabric.time.run(1000);
        assertEquals(1, fabric.counted(Counter.HANDED_OVER));
        assertNoneLost(stream);
    }

    @Test
    void anOperatorMovesAndPinsItFromEitherEndAndWithoutItsVlan() {
        UdpStream flow = new UdpStream(fabric,
                fabric.host(1, "10.0.1.1", 100e6, 10), 50_000, fabric.host(4, "10.0.1.2", 100e6, 10), 443).start(1e6);
        fabric.time.run(Fabric.PROBATION_MS);
        Tuple back = flow.tuple().reversed().inVlan(Frame.UNTAGGED);
        fabric.tell((engine, nowMs) -> engine.reroute(nowMs, back, List.of("4", "3", "1")));
        fabric.time.run(500);
        assertEquals("134", flow.path());

        Pin pin = fabric.engine.draftPin(back, List.of("4", "2", "1"), 0);
        fabric.tell((engine, nowMs) -> engine.pin(nowMs, pin));
        fabric.time.run(500);
        assertEquals("124", flow.path());
        assertRefused(Kind.CONFLICT, "flow", () -> fabric.engine.reroute(fabric.time.nowMs(), back, List.of()));
        assertRefused(Kind.BAD_INPUT, "path", () -> fabric.engine.draftPin(back, List.of("1", "2", "4"), 0));
        assertRefused(Kind.NOT_FOUND, "flow",
                () -> fabric.engine.draftPin(flow.from.to(flow.to, 50_000, 443).tuple(), List.of(), 0));
    }

    @Test
    void aPinnedFlowReturnsToItsPathHoweverSmallItHasBecome() {
        Pin pin = fabric.engine.draftPin(steered(1e6).tuple(), List.of("1", "3", "4"), 0);
        fabric.tell((engine, nowMs) -> engine.pin(nowMs, pin));
        stream.stop();
        fabric.time.run(40_000);
        assertFalse(stream.isSteered());
        fabric.time.every(2000, () -> fabric.send(sender, Frames.udp(stream.ends, 100)));
        fabric.time.run(5000);
        assertEquals("134", stream.path());
    }

    @Test
    void itIsListedWithItsRateAndNoSubflowIs() {
        new Talk(fabric, Version.V1, 0, 1).first(sender, receiver).open();
        steered(1e6);
        fabric.time.run(5000);
        PlainFlowScan scan = fabric.engine.reports().beginPlainScan();
        assertFalse(scan.proceed());
        SubflowSnapshot row = Iterables.getOnlyElement(scan.snapshot().subflows);
        assertEquals(stream.tuple(), row.tuple());
        assertEquals(1e6, row.rateBps().orElseThrow(), 1e5);
    }

    @Test
    void aFilterForUdpTakesItsRulesAndOneForTcpDoesNot() {
        steered(1e6);
        fabric.filter("4", List.of(Filter.builder().udp(false).dstPort(443).build()));
        fabric.time.run(MEETING_MS);
        assertTrue(stream.isSteered());
        fabric.filter("4", List.of(Filter.builder().tcp(false).dstPort(443).build()));
        fabric.time.run(5000);
        assertEquals(List.of(false, Optional.of(PlainCause.FILTERED)),
                List.of(stream.isSteered(), fabric.engine.reports().explain(stream.tuple()).plainCause()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNewEngineSweepsItsRulesAndMeetsItAgain(boolean restarted) {
        UdpStream gone = new UdpStream(fabric, sender, 50_001, receiver, 443).start(1e6);
        steered(1e6);
        gone.stop();
        fabric.replaceEngine(List.of(), restarted);
        fabric.time.run(20_000);
        assertEquals(List.of(1, 4L, true),
                List.of(fabric.engine.flowCount(), fabric.tables.rules().count(), stream.isSteered()));
        assertNoneLost(stream);
    }

    @Test
    void anUntaggedQuestionFindsItAndNotTcp() {
        steered(1e6);
        assertTrue(fabric.engine.reports().explain(stream.tuple().reversed().inVlan(Frame.UNTAGGED)).summary()
                .startsWith(PlainCause.UDP.explanation));
        assertEquals(Optional.of(PlainCause.NOT_SEEN),
                fabric.engine.reports().explain(sender.to(receiver, 50_000, 443).tuple()).plainCause());
    }
}
