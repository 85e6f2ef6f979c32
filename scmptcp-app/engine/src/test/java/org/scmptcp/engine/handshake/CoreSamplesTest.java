package org.scmptcp.engine.handshake;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Header;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.load.FlowSample;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Version;

/** sFlow's samples of labelled frames, from the middle of a route that overwrites both addresses. */
class CoreSamplesTest {
    private static final Link LINK = Graphs.link(5, 6);

    private final Fabric fabric = new Fabric(Graphs.line(20));
    private final LinkLoad load = fabric.engine.load(fabric.engine.topology().edge(LINK).orElseThrow());

    private Talk.Leg leg(int vlan) {
        Nic client = fabric.host(1, "10.0.0.1", 1e8, vlan);
        Nic server = fabric.host(21, "10.0.0.2", 1e8, vlan);
        return new Talk(fabric, Version.V1, 0, vlan).first(client, server).between(client.to(server, 4000, 80));
    }

    /** Each frame stands for 50 kB, and is sampled. */
    private void sample(Nic from, byte[] frame) {
        fabric.wireListener = (port, seen) -> {
            if (port.switchId().equals("5")) {
                assertTrue(Header.of(seen).isLabel());
                FlowSample sample = new FlowSample(Optional.of(port), Optional.of(LINK.src()), seen, 50_000);
                fabric.tell((engine, nowMs) -> engine.flowSample(nowMs, sample));
            }
        };
        fabric.send(from, frame, 50_000);
        fabric.time.run(25);
    }

    private void stream(List<Talk.Leg> legs) {
        for (int i = 0; i < 200; i++) {
            legs.forEach(leg -> sample(leg.from, leg.data(Direction.FORWARD, 0)));
        }
    }

    @ParameterizedTest
    @CsvSource({"-1,10", "10,-1", "4041,4055"})
    void steeredFlowIsToldFromItsLikeInAnotherVlan(int steeredIn, int otherIn) {
        Talk.Leg steered = leg(steeredIn).open();
        stream(List.of(steered));
        assertEquals(List.of(0.0, 1), List.of(load.foreignTcpBps(), load.tcpFlows()));

        // No roll call finds it.
        fabric.copyMs = packet -> -1;
        stream(List.of(steered, leg(otherIn)));
        assertEquals(8e6, load.foreignTcpBps(), 1e6);
        assertEquals(List.of(1, 2), List.of(fabric.engine.flowCount(), load.tcpFlows()));
    }

    @Test
    void otherTrafficCountsAsForeign() {
        Talk.Leg hosts = leg(10);
        IntStream.range(0, 120).forEach(i -> sample(hosts.from, hosts.from.datagramTo(hosts.to)));

        assertEquals(16e6, load.foreignBps(), 1e6);
        assertEquals(0, fabric.counted(Counter.UNREADABLE_SAMPLE));
    }

    @Test
    void labelMayBeInAServiceTag() throws DefectException {
        Talk.Leg leg = leg(10);
        byte[] sent = leg.data(Direction.FORWARD, 0);
        ByteBuffer.wrap(sent).putShort(12, (short) 0x88a8).put(14, (byte) 0xa0);
        byte[] labelled = Label.of(Label.Kind.STEERED, 10, 1, Digits.NONE).onto(Frame.parse(sent));
        assertEquals(0x88a8_a000 | Label.ARRIVED_VID, ByteBuffer.wrap(labelled).getInt(12));

        for (int i = 0; i < 200; i++) {
            FlowSample sample =
                    new FlowSample(Optional.of(Graphs.port(5, 4)), Optional.of(LINK.src()), labelled, 50_000);
            fabric.tell((engine, nowMs) -> engine.flowSample(nowMs, sample));
            fabric.time.run(25);
        }
        assertEquals(1, load.tcpFlows());
    }
}
