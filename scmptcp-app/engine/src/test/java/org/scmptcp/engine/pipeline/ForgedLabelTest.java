package org.scmptcp.engine.pipeline;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Header;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.PortVlans;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Version;

/** A host sends frames that look like labelled ones. */
class ForgedLabelTest {
    private final Fabric fabric = new Fabric(Graphs.lattice(3, 3));
    private final Nic sender = fabric.host(1, "10.0.0.1", 1e8, 10);
    private final Nic victim = fabric.host(9, "10.0.0.2", 1e8, 10);
    /** The frames of a flow and of plain traffic, as each switch on their way has got them. */
    private final List<byte[]> labelled = new ArrayList<>();

    @BeforeEach
    void overhear() {
        Talk.Leg leg = new Talk(fabric, Version.V1, 0, 1).first(sender, victim).open();
        fabric.wireListener = (port, frame) -> {
            if (!port.equals(sender.port)) {
                labelled.add(frame);
            }
        };
        leg.path();
        fabric.carry(sender, victim, sender.datagramTo(victim));
        assertEquals(8, labelled.stream().filter(frame -> Header.of(frame).isLabel()).count());
        fabric.wireListener = (port, frame) -> { };
        victim.received.clear();
    }

    private List<Nic> forgers() {
        return IntStream.rangeClosed(1, 9).mapToObj(at -> fabric.host(at, "10.0.1." + at, 1e8)).collect(toList());
    }

    private void assertGoesNowhere(Nic forger, byte[] frame) {
        fabric.wireListener = (port, seen) -> assertEquals(forger.port, port);
        fabric.send(forger, frame);
        fabric.time.run(10);
        assertEquals(List.of(), victim.received);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void replayedLabelReachesNoLinkAndNoHost(boolean onProbation) {
        List<Nic> forgers = forgers();
        fabric.time.run(onProbation ? 0 : Fabric.PROBATION_MS);
        forgers.forEach(forger -> labelled.forEach(frame -> assertGoesNowhere(forger, frame)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void norDoesItIfThePortAddsTheTag(boolean onProbation) {
        Nic forger = fabric.host(6, "10.0.1.1", 1e8);
        for (byte[] frame : labelled) {
            fabric.vlans.put(forger.port, PortVlans.of(Set.of(), Optional.of(Frames.tag(frame))));
            fabric.announce();
            fabric.time.run(onProbation ? 0 : Fabric.PROBATION_MS);
            assertGoesNowhere(forger, Frames.retag(frame, Frame.UNTAGGED));
        }
    }

    /** As another application's rule would. */
    private void assertEngineDrops(Port inPort, byte[] frame) {
        fabric.wireListener = (port, seen) -> fail("it has come to " + port);
        fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.of(Packet.Kind.UNCLAIMED, inPort, frame)));
        fabric.time.run(10);
        assertEquals(List.of(), victim.received);
    }

    /** A switch reads a service tag as it does a customer's. */
    @ParameterizedTest
    @ValueSource(ints = {0x8100, 0x88a8})
    void norIfAnotherApplicationHandsItToTheEngine(int tagType) {
        labelled.forEach(frame -> ByteBuffer.wrap(frame).putShort(12, (short) tagType));
        forgers().forEach(forger -> labelled.forEach(frame -> assertEngineDrops(forger.port, frame)));
    }

    @Test
    void norFromAPortOfWhichTheEngineHasYetToHear() {
        labelled.forEach(frame -> assertEngineDrops(Graphs.port(6, 77), frame));
    }

    @Test
    void engineKeepsAPortsVlansForWhatItIsHanded() {
        Nic forger = fabric.host(6, "10.0.1.1", 1e8, 10);
        fabric.vlans.put(forger.port, PortVlans.of(Set.of(20), Optional.empty()));
        fabric.announce();
        assertEngineDrops(forger.port, forger.datagramTo(victim));
    }

    @Test
    void portThatWasALinkTakesNoLabelOnceItIsAHosts() {
        Link link = Graphs.link(3, 6);
        fabric.cut(link);
        Nic forger = fabric.host(6, "10.0.1.1", 1e8);
        fabric.attach(forger, link.dst(), 1e8);
        for (long afterMs : List.of(0L, Fabric.PROBATION_MS)) {
            fabric.time.run(afterMs);
            labelled.forEach(frame -> assertGoesNowhere(forger, frame));
        }
    }

    /** Where a filter keeps the labels off, the next switch would read such a host's own address. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void hostWhoseAddressIsALabelGetsItsFramesOrNobodyDoes(boolean filtered) {
        List<Nic> forgers = forgers();
        Nic accomplice = fabric.host(9, "10.0.2.1", 1e8);
        IntStream.rangeClosed(1, filtered ? 9 : 0)
                .forEach(at -> fabric.filter("" + at, List.of(Filter.builder().forwards(true).build())));
        for (byte[] frame : labelled) {
            HostKey host = HostKey.of(Header.of(frame).dstMac(), Frames.tag(frame));
            fabric.tell((engine, nowMs) -> engine.hostSeen(nowMs, host, accomplice.port));
            forgers.forEach(forger -> fabric.send(forger, frame));
            fabric.time.run(10);
        }
        assertEquals(List.of(0, labelled.size() * (filtered ? 1 : 9)),
                List.of(victim.received.size(), accomplice.received.size()));
    }

    @Test
    void reservedVlanDoesNotPassForNone() {
        Nic untagged = fabric.host(9, "10.0.1.1", 1e8);
        Nic thief = fabric.host(9, "10.0.1.2", 1e8, 4095);
        Nic from = fabric.host(1, "10.0.1.3", 1e8);
        fabric.tell((engine, nowMs) -> engine.hostSeen(nowMs, HostKey.of(untagged.mac, 4095), thief.port));

        fabric.carry(from, untagged, from.datagramTo(untagged));
        fabric.carry(from, thief, Frames.retag(from.datagramTo(untagged), 4095));
        assertEquals(List.of(1, 1), List.of(untagged.received.size(), thief.received.size()));
    }
}
