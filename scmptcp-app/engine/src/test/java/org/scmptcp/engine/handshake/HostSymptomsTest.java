package org.scmptcp.engine.handshake;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.api.Warning;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.topology.Direction;

class HostSymptomsTest {
    private final Operator op = new Operator(Graphs.lattice(1, 2), 1, 2, 0);

    private void assertWarns(String kind, String host, String sign) {
        Warning notice = Iterables.getOnlyElement(op.reports.warnings());
        assertEquals(kind, notice.kind());
        assertTrue(notice.problem().contains(host + " seem") && notice.problem().contains(sign), notice.problem());
    }

    private void answerPlainly() {
        Talk.Leg leg = op.first();
        leg.synAckOptions = Frames.SYN_OPTIONS;
        leg.open();
    }

    @Test
    void strippedOptionsWarnUntilTheHostSpeaksMptcp() {
        Talk.Leg leg = op.first();
        leg.ackOptions = Frames.TIMESTAMPS;
        leg.open();
        assertWarns("optionsStripped", "10.0.0.1", "without the option");
        op.first().open();
        assertEquals(List.of(), op.warnings());
    }

    @Test
    void serverWithoutMptcpIsSuspectOnlyIfItHadIt() {
        answerPlainly();
        assertEquals(List.of(), op.warnings());
        op.first().open();
        answerPlainly();
        assertWarns("optionsStripped", "10.0.0.2", "stopped accepting");
        op.fabric.time.run(HostSymptoms.MEMORY_MS + 1000);
        assertEquals(List.of(), op.warnings());
    }

    @Test
    void resetJoinWarnsUntilALaterOneWorks() {
        op.first().open().stream(Direction.FORWARD, () -> 1e6);
        Talk.Leg join = op.join();
        op.fabric.carry(op.client, op.server, join.syn());
        op.fabric.carry(op.server, op.client, Frames.tcp(join.back, Frames.RST | Frames.ACK, 0, join.seq + 1, "", 0));
        op.fabric.time.run(10_000);
        assertWarns("joinsRefused", "10.0.0.2", "reset");

        op.fabric.time.run(100);
        op.join().open().stream(Direction.FORWARD, () -> 1e6);
        op.fabric.time.run(5000);
        assertEquals(List.of(), op.warnings());
    }

    @Test
    void resetJoinOfAConnectionThatHasEndedIsNoRefusal() {
        op.first().open();
        Talk.Leg join = op.join();
        op.fabric.carry(op.client, op.server, join.syn());
        op.fabric.carry(op.server, op.client, Frames.tcp(join.back, Frames.RST | Frames.ACK, 0, join.seq + 1, "", 0));
        op.fabric.time.run(10_000);
        assertEquals(List.of(), op.warnings());
    }

    @Test
    void unansweredJoinWarnsAndAResetThatDoesNotFitIsNoAnswer() {
        op.first().open().stream(Direction.FORWARD, () -> 1e6);
        Talk.Leg join = op.join();
        op.fabric.carry(op.client, op.server, join.syn());
        op.fabric.carry(op.server, op.client, Frames.tcp(join.back, Frames.RST | Frames.ACK, 0, join.seq + 9, "", 0));
        op.fabric.time.run(20_000);
        assertWarns("joinsRefused", "10.0.0.2", "did not answer");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void joinThatARuleMayHaveDroppedIsNoRefusal(boolean fromAnotherAddress) {
        // A rule for both addresses stalls the first subflow too. One for another address leaves it alone.
        op.first().open().stream(Direction.FORWARD, () -> fromAnotherAddress ? 1e6 : 0);
        Nic from = fromAnotherAddress ? op.fabric.host(1, "10.0.0.3", 100e6) : op.client;
        op.fabric.send(from, op.talk.join(from, op.server).syn());
        op.fabric.time.run(30_000);

        assertEquals(List.of(1L), op.counted(Counter.JOIN_UNPROVEN));
        assertEquals(List.of(), op.warnings());
    }

    @Test
    void joinWhoseFirstSynsWereLostIsNoRefusal() {
        op.first().open().stream(Direction.FORWARD, () -> 1e6);
        Talk.Leg join = op.join();
        op.fabric.send(op.client, join.syn());
        op.fabric.time.run(7000);
        assertEquals(List.of(), op.warnings());
        join.open();
        op.fabric.time.run(20_000);

        assertEquals(List.of(), op.warnings());
    }

    @Test
    void joinThatTheSenderLeavesUnusedIsNoRefusal() {
        op.first().open().stream(Direction.FORWARD, () -> Fabric.LINK_BPS);
        op.join().open();
        op.fabric.time.run(25_000);

        assertEquals(List.of(), op.warnings());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void joinThatIsResetAfterItsHandshakeWarnsUnlessItIsABackup(boolean backup) {
        op.first().open().stream(Direction.FORWARD, () -> 1e6);
        Talk.Leg join = op.join();
        join.synOptions = backup ? join.synOptions.replace("1e0c10", "1e0c11") : join.synOptions;
        op.fabric.send(op.server, join.open().reset(Direction.REVERSE));
        op.fabric.time.run(10_000);

        assertEquals(backup ? List.of() : List.of("joinsRefused"), op.warnings());
    }
}
