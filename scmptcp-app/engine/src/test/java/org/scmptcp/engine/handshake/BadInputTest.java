package org.scmptcp.engine.handshake;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.wire.Version;

class BadInputTest {
    private final Fabric fabric = new Fabric(Graphs.lattice(2, 2));
    private final Nic client = fabric.host(1, "10.0.0.1", 100e6);
    private final Nic server = fabric.host(4, "10.0.0.2", 100e6);
    private final Talk talk = new Talk(fabric, Version.V1, 5, 1);
    private final Talk.Leg leg = talk.first(client, server);

    @AfterEach
    void nothingLeaks() {
        fabric.set(Settings.RETENTION_S, 1);
        fabric.time.run(40_000);
        fabric.assertNothingRemains();
    }

    private void assertForwardedUnchanged(byte[] frame, Counter reason) {
        assertArrayEquals(frame, fabric.carry(client, server, frame));
        assertEquals(1, fabric.counted(reason));
    }

    @ParameterizedTest
    @CsvSource({
        "1e200101,MALFORMED_OPTION", "1e00,MALFORMED_OPTION", "1e02,MALFORMED_OPTION", "0101011e,MALFORMED_OPTION",
        "1e0601010000,MALFORMED_OPTION", "1e0401011e05f01005,MALFORMED_OPTION", "1e0401011e040101,MALFORMED_OPTION",
        "1e040701,UNKNOWN_OPTION", "1e04a000,UNKNOWN_OPTION", "63040000,UNKNOWN_OPTION"})
    void badOption(String option, Counter reason) {
        leg.synOptions = Frames.SYN_OPTIONS + option;
        assertForwardedUnchanged(leg.syn(), reason);
        assertEquals(List.of(), fabric.connections());
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 40, 60})
    void truncatedFrame(int length) {
        byte[] frame = Arrays.copyOf(leg.syn(), length);
        fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.of(Packet.Kind.HELD, client.port, frame)));
        fabric.time.run(10);

        assertArrayEquals(frame, server.last());
        assertEquals(1, fabric.counted(Counter.TRUNCATED));
        fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.copy(client.port, frame)));
        assertEquals(2, fabric.counted(Counter.TRUNCATED));
    }

    @Test
    void fragment() {
        byte[] frame = leg.syn();
        frame[14 + 6] = 0x20;
        assertForwardedUnchanged(frame, Counter.FRAGMENT);
        assertEquals(0, fabric.installs);
    }

    @Test
    void fullOptionArea() {
        leg.synAckOptions += "0101010101010101";
        assertEquals(Optional.empty(), leg.open().control);
        assertEquals(1, fabric.counted(Counter.NO_OPTION_SPACE));
    }

    @Test
    void joinWithAnUnknownToken() {
        talk.join(client, server).shake();
        fabric.time.run(HandshakeVerifier.PATIENCE_MS + Engine.TICK_MS);

        assertEquals(1, fabric.counted(Counter.UNKNOWN_TOKEN));
        assertEquals(List.of(), fabric.connections());
    }

    @Test
    void synAckThatAnswersAnotherSynTeachesNothing() {
        fabric.carry(client, server, leg.syn());
        leg.seq += 1000;

        assertArrayEquals(leg.synAck(), fabric.carry(server, client, leg.synAck()));
        assertEquals(1, fabric.counted(Counter.STRAY_SEGMENT));
        leg.seq -= 1000;
        leg.ackOptions = Frames.TIMESTAMPS + "1e08200100000001";
        fabric.carry(client, server, leg.ack());
        fabric.time.run(HandshakeVerifier.ANSWER_MS + Engine.TICK_MS);
        assertEquals(Optional.empty(), fabric.connection().serverToken());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void reusedPortStartsANewConnection(boolean afterIdling) {
        if (afterIdling) {
            leg.open();
            fabric.time.run(35_000);
        } else {
            fabric.carry(client, server, leg.syn());
        }
        Talk next = new Talk(fabric, Version.V1, 5, 2);
        next.first(client, server).between(leg.ends).open().assertSteered();

        assertEquals(afterIdling ? 1 : 0, fabric.counted(Counter.PORT_REUSED));
        assertEquals(Optional.of(next.serverKey), fabric.connection().serverKey());
    }

    @Test
    void unknownDestination() {
        leg.between(Ends.of(leg.ends.tuple(), client.mac, 0x02000000ffffL));
        assertArrayEquals(leg.syn(), fabric.carry(client, server, leg.syn()));
        fabric.time.run(Fabric.STEER_MS);
        assertEquals(0, fabric.installs);
    }

    @Test
    void unreachableDestination() {
        fabric.carry(client, server, leg.syn());
        fabric.carry(server, client, leg.synAck());
        fabric.cut(Graphs.link(2, 4));
        fabric.cut(Graphs.link(3, 4));
        fabric.send(client, leg.ack());
        fabric.time.run(HandshakeVerifier.PATIENCE_MS + Engine.TICK_MS);

        assertEquals(1, fabric.counted(Counter.NO_ROUTE));
        fabric.assertNothingRemains();
    }

    @Test
    void mutatedHandshakesNeverThrowOrCorrupt() {
        Random random = new Random(20);
        Set<ByteBuffer> sent = new HashSet<>();
        for (int i = 0; i < 300; i++) {
            Talk hosts = new Talk(fabric, Version.values()[i % 2], 5, i);
            for (Talk.Leg one : List.of(hosts.first(client, server), hosts.join(client, server))) {
                List<byte[]> frames = List.of(one.syn(), one.synAck(), one.ack(), one.syn(), one.synAck());
                for (int step = 0; step < frames.size(); step++) {
                    byte[] frame = random.nextBoolean() ? frames.get(step) : Frames.mutate(frames.get(step), random);
                    sent.add(ByteBuffer.wrap(frame));
                    fabric.send(step % 3 == 1 ? server : client, frame);
                    fabric.time.run(random.nextInt(30));
                }
            }
        }

        assertTrue(fabric.counted(Counter.JOINS) > 50 && fabric.counted(Counter.MALFORMED_OPTION) > 50);
        for (byte[] frame : Iterables.concat(client.received, server.received)) {
            assertTrue(sent.contains(ByteBuffer.wrap(frame))
                    || Frames.segment(frame).options().pathControl().isPresent());
        }
    }
}
