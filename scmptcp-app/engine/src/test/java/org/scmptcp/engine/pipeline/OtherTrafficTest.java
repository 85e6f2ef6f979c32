package org.scmptcp.engine.pipeline;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Floods;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.network.PortProbation;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Version;

class OtherTrafficTest {
    private final Fabric fabric = new Fabric(Graphs.lattice(3, 3));
    private final Nic one = fabric.host(1, "10.0.0.1", 100e6);
    private final Nic two = fabric.host(9, "10.0.0.2", 100e6);
    private final Nic bystander = fabric.host(5, "10.0.0.3", 100e6);

    private List<Integer> deliveries() {
        fabric.time.run(500);
        return List.of(one.received.size(), two.received.size(), bystander.received.size());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void broadcastReachesEachOtherHostOnce(boolean onProbation) {
        fabric.time.run(onProbation ? 100 : Fabric.PROBATION_MS);
        assertEquals(onProbation ? 3 : 0, fabric.engine.reports().portsOnProbation());
        if (!onProbation) {
            fabric.stopEngine();
        }
        fabric.send(one, Frames.arp(one.mac, Frames.BROADCAST, 1, "10.0.0.1", "10.0.0.99"));

        assertEquals(List.of(0, 1, 1), deliveries());
    }

    @Test
    void onlyAPortWithAHostEndsItsProbationEarly() {
        fabric.plug(Link.of(Graphs.port(1, 50), Graphs.port(9, 50)));
        fabric.announce();
        fabric.time.run(PortProbation.SHORT_MS + 100);

        assertEquals(2, fabric.engine.reports().portsOnProbation());
    }

    @Test
    void newLeaderLeavesTheKnownHostsTheirFloods() {
        fabric.replaceEngine(List.of(), false);
        fabric.time.run(100);
        fabric.stopEngine();

        Floods.assertReaches(fabric, one, List.of(two, bystander));
    }

    @Test
    void hostIsNotTakenToHaveMovedToWhereItsFloodCameBack() {
        Port far = Graphs.port(9, 50);
        fabric.plug(Link.of(Graphs.port(1, 50), far));
        fabric.announce();
        fabric.time.run(100);
        fabric.broadcast(one);
        fabric.time.run(20);
        fabric.tell((engine, nowMs) -> engine.hostSeen(nowMs, one.hostKey(), far));
        fabric.time.run(PortProbation.SHORT_MS + 100);

        fabric.carry(two, one, Frames.ip(two.to(one, 0, 0), 17, new byte[20]));
        assertEquals(2, fabric.engine.reports().portsOnProbation());
    }

    @Test
    void handshakeThatIsFloodedIsStillGrouped() {
        fabric.time.run(100);
        fabric.copyMs = packet ->
                packet.kind() == Packet.Kind.FLOOD || Frames.segment(packet.frame()).hasAck() ? 0 : -1;
        fabric.tell((engine, nowMs) -> engine.hostGone(nowMs, two.hostKey()));
        new Talk(fabric, Version.V1, 0, 1).first(one, two).open();

        assertEquals(1, fabric.connections().size());
    }

    @Test
    void firstFrameBetweenNewHostsDoesNotOutrunTheirRules() {
        fabric.time.run(100);
        fabric.plainMs = () -> 200;
        Nic from = fabric.host(3, "10.0.0.4", 100e6);
        Nic to = fabric.host(7, "10.0.0.5", 100e6);

        assertArrayEquals(from.datagramTo(to), fabric.carry(from, to, from.datagramTo(to)));
    }

    @Test
    void stalledControllerEndsNoProbation() {
        fabric.freeze();
        fabric.time.run(60_000);
        fabric.thaw();
        fabric.time.run(1000);

        assertEquals(3, fabric.engine.reports().portsOnProbation());
    }

    @Test
    void hostThatOnosDoesNotKnowIsLearnedSoThatItsFramesAreNotFlooded() {
        fabric.time.run(Fabric.PROBATION_MS);
        fabric.tell((engine, nowMs) -> engine.hostGone(nowMs, two.hostKey()));
        byte[] toTwo = Frames.ethernet(one.mac, two.mac, Frame.UNTAGGED, 0x8864, new byte[46]);
        fabric.send(one, toTwo);
        assertEquals(List.of(0, 1, 1), deliveries());

        fabric.send(two, Frames.ethernet(two.mac, one.mac, Frame.UNTAGGED, 0x8864, new byte[46]));
        fabric.send(one, toTwo);
        assertEquals(List.of(1, 2, 1), deliveries());
    }

    @Test
    void undiscoveredLinksCauseNoStorm() {
        fabric.links.clear();
        fabric.announce();
        fabric.time.run(100);
        fabric.send(one, Frames.arp(one.mac, Frames.BROADCAST, 1, "10.0.0.1", "10.0.0.99"));

        assertEquals(List.of(0, 1, 1), deliveries());
        assertNotEquals(0, fabric.counted(Counter.FLOOD_ECHO));
    }

    @Test
    void udpNeedsNoController() {
        fabric.carry(one, two, Frames.ip(one.to(two, 0, 0), 17, new byte[20]));

        assertEquals(5, two.lastPath().size());
        assertEquals(0, fabric.packetIns);
    }

    @ParameterizedTest
    @CsvSource({"10.0.0.2/31,5001,true", "10.0.0.2/31,80,false", "10.9.0.0/16 2001:db8::/32,'',false", "'',5001,true"})
    void scopeLimitsWhatIsWatched(String prefixes, String ports, boolean inside) {
        fabric.set(Settings.SCOPE_PREFIXES, prefixes);
        fabric.set(Settings.SCOPE_PORTS, ports);
        new Talk(fabric, Version.V1, 5, 1).first(one, two).open().path();

        assertEquals(inside, fabric.packetIns > 0);
        assertEquals(inside ? 1 : 0, fabric.connections().size());
    }
}
