package org.scmptcp.engine.handshake;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.JoinProof;
import org.scmptcp.engine.wire.Key;
import org.scmptcp.engine.wire.Version;

/** What proves a join, and what becomes of one whose proof is wrong, late or unseen. */
class JoinProofTest {
    private final Operator op = new Operator(Graphs.lattice(2, 2), 1, 4, 0);
    private final Fabric fabric = op.fabric;

    private boolean isSubflow(Talk.Leg leg) {
        return fabric.connections().stream().anyMatch(connection -> connection.subflow(leg.ends).isPresent());
    }

    private void assertPlain(Talk.Leg leg, PlainCause cause) {
        assertFalse(isSubflow(leg));
        assertEquals(Optional.of(cause), op.reports.explain(leg.ends.tuple()).plainCause());
    }

    @ParameterizedTest
    @EnumSource(Version.class)
    void anyWrongBitOfAnHmacOrANonceIsNoticed(Version version) {
        Random random = new Random(1);
        for (int seed = 0; seed < 200; seed++) {
            Talk talk = new Talk(fabric, version, 0, seed);
            Talk.Leg leg = talk.join(op.client, op.server);
            List<byte[]> frames = List.of(leg.syn(), leg.synAck(), leg.ack());
            assertEquals(JoinProof.Verdict.PROVEN, judge(frames, version, talk));

            int which = random.nextInt(3);
            byte[] frame = frames.get(which);
            frame[frame.length - 1 - random.nextInt(4 + 8 * which)] ^= 1 << random.nextInt(8);
            assertEquals(JoinProof.Verdict.WRONG, judge(frames, version, talk));
        }
    }

    private static JoinProof.Verdict judge(List<byte[]> frames, Version version, Talk talk) {
        JoinProof proof = new JoinProof(Frames.segment(frames.get(0)).options());
        proof.addAnswer(Frames.segment(frames.get(1)).options());
        proof.addAck(Frames.segment(frames.get(2)).options());
        return proof.judge(version, talk.clientKey, talk.serverKey);
    }

    @Test
    void joinWithAWrongHmacIsForwardedCountedAndExplained() {
        op.first().open();
        long rules = fabric.tables.rules().count();
        Talk.Leg forged = op.talk.forgedJoin(op.client, op.server).open();

        assertPlain(forged, PlainCause.JOIN_HMAC_WRONG);
        assertEquals(List.of(1L, 0L), op.counted(Counter.JOIN_HMAC_WRONG, Counter.JOINS));
        assertEquals(rules, fabric.tables.rules().count());
        forged.stream(Direction.FORWARD, () -> 1e6);
        fabric.time.run(5000);
        forged.assertSteered();
        assertPlain(forged, PlainCause.JOIN_HMAC_WRONG);
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, 7000})
    void thirdAckThatIsLostProvesTheJoinWhenItIsRepeated(int afterMs) {
        Talk.Leg first = op.first().open();
        first.stream(Direction.FORWARD, () -> 20e6);
        Talk.Leg join = op.join();
        fabric.carry(op.client, op.server, join.syn());
        fabric.carry(op.server, op.client, join.synAck());
        assertPlain(join, PlainCause.JOIN_UNPROVEN);
        fabric.time.run(afterMs);
        assertFalse(isSubflow(join));

        assertArrayEquals(join.synAck(), fabric.carry(op.server, op.client, join.synAck()));
        assertArrayEquals(join.ack(), fabric.carry(op.client, op.server, join.ack()));
        fabric.time.run(Fabric.STEER_MS);
        assertTrue(isSubflow(join));
        assertEquals(List.of("124", "134"), List.of(Operator.path(first), Operator.path(join)));
        join.assertSteered();
    }

    @ParameterizedTest
    @EnumSource(names = {"JOIN_UNPROVEN", "JOIN_ANSWER_NOT_SEEN", "JOIN_KEYS_UNKNOWN"})
    void joinWhoseProofCannotBeSeenWorksAsPlainTcp(PlainCause cause) {
        Talk.Leg first = op.first();
        first.ackOptions = cause == PlainCause.JOIN_KEYS_UNKNOWN ? "1e08200100000001" : first.ackOptions;
        first.open().stream(Direction.FORWARD, () -> 1e6);
        Talk.Leg join = op.join();
        fabric.carry(op.client, op.server, join.syn());
        if (cause != PlainCause.JOIN_ANSWER_NOT_SEEN) {
            fabric.carry(op.server, op.client, join.synAck());
        }
        if (cause != PlainCause.JOIN_UNPROVEN) {
            fabric.carry(op.client, op.server, join.ack());
        }
        int packetIns = fabric.packetIns;
        for (int i = 0; i < 300; i++) {
            fabric.carry(op.client, op.server, join.data(Direction.FORWARD, 100 * i));
        }
        assertTrue(fabric.packetIns - packetIns < 5, "its data must leave the controller alone");
        join.stream(Direction.FORWARD, () -> 1e6);
        fabric.time.run(15_000);

        assertPlain(join, cause);
        join.assertSteered();
        assertEquals(List.of(1L, 0L), op.counted(Counter.JOIN_UNPROVEN, Counter.JOIN_HMAC_WRONG));
    }

    @Test
    void keyThatComesAfterTheThirdAckStillProvesIt() {
        Talk.Leg first = op.first();
        fabric.carry(op.client, op.server, first.syn());
        fabric.carry(op.server, op.client, first.synAck());
        Talk.Leg join = op.join().open();
        assertFalse(isSubflow(join));
        fabric.carry(op.client, op.server, first.ack());
        fabric.time.run(200);

        assertTrue(isSubflow(join));
        join.assertSteered();
    }

    @Test
    void answerMayReturnByAnotherGateway() {
        op.first().open();
        Nic gateway = fabric.host(2, "10.0.0.254", 100e6);
        Talk.Leg join = op.join();
        join.back = Ends.of(join.back.tuple(), op.server.mac, gateway.mac);
        fabric.carry(op.client, op.server, join.syn());
        fabric.carry(op.server, gateway, join.synAck());
        fabric.carry(op.client, op.server, join.ack());

        assertTrue(isSubflow(join));
    }

    @Test
    void joinThatCrossesTheNetworkTwiceIsProvedForBothCrossings() {
        Nic router = fabric.host(2, "10.0.0.254", 100e6);
        for (Talk.Leg leg : List.of(op.first(), op.join())) {
            Ends in = Ends.of(leg.ends.tuple(), op.client.mac, router.mac);
            Ends out = Ends.of(leg.ends.tuple(), router.mac, op.server.mac);
            fabric.carry(op.client, router, leg.between(in).syn());
            fabric.carry(router, op.server, leg.between(out).syn());
            fabric.carry(op.server, router, leg.synAck());
            fabric.carry(router, op.client, leg.between(in).synAck());
            fabric.carry(op.client, router, leg.ack());
            fabric.carry(router, op.server, leg.between(out).ack());
        }
        assertEquals(2, fabric.connections().size());
        fabric.connections().forEach(connection -> assertEquals(2, connection.subflows().size()));
    }

    @Test
    void hmacDecidesBetweenConnectionsWithOneToken() {
        Map<Integer, Long> seeds = new HashMap<>();
        Long other = null;
        long seed = 0;
        for (Random random = new Random(1); other == null;) {
            seed = random.nextLong();
            other = seeds.put(new Key(seed).token(Version.V1), seed);
        }
        List<Talk> talks = List.of(new Talk(fabric, Version.V1, 0, 1, new Key(seed)),
                new Talk(fabric, Version.V1, 0, 2, new Key(other)));
        // The first join's SYN comes when only the wrong connection is known.
        Talk.Leg early = talks.get(1).join(op.client, op.server);
        talks.get(0).first(op.client, op.server).open();
        fabric.carry(op.client, op.server, early.syn());
        talks.get(1).first(op.client, op.server).open();
        early.open();
        List<Talk.Leg> joins = List.of(talks.get(0).join(op.client, op.server).open(),
                talks.get(1).join(op.client, op.server).open());
        fabric.time.run(Fabric.STEER_MS);

        for (int i = 0; i < 2; i++) {
            assertEquals(2 + i, fabric.connections().get(i).subflows().size());
            assertTrue(fabric.connections().get(i).subflow(joins.get(i).ends).isPresent());
            joins.get(i).assertSteered();
        }
    }
}
