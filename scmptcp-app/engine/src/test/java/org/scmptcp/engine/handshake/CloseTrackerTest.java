package org.scmptcp.engine.handshake;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.rules.RuleSets;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Version;

/** What FINs, RSTs and a new use of the ports do to a flow. */
class CloseTrackerTest {
    private final Operator op = new Operator(Graphs.lattice(2, 2), 1, 4, 0);
    private final Fabric fabric = op.fabric;

    private void send(Direction direction, byte[] frame) {
        boolean forward = direction == Direction.FORWARD;
        fabric.carry(forward ? op.client : op.server, forward ? op.server : op.client, frame);
    }

    private List<SubflowInfo.State> states() {
        return fabric.connection().subflows().stream().map(Subflow::state).collect(toList());
    }

    @Test
    void bothFinsEndAFlowAndItsRulesServeItsLastPackets() {
        Talk.Leg leg = op.first().open();
        send(Direction.FORWARD, leg.fin(Direction.FORWARD));
        send(Direction.FORWARD, leg.fin(Direction.FORWARD));
        assertEquals(List.of(SubflowInfo.State.ACTIVE), states());

        send(Direction.REVERSE, leg.fin(Direction.REVERSE));
        assertEquals(List.of(), fabric.connections());
        leg.assertSteered();
        fabric.time.run(RuleSets.LINGER_MS + 100);
        fabric.assertNothingRemains();
        assertEquals(List.of("closed"), op.causes(Type.CONNECTION_ENDED));
    }

    /** The client's and the server's switches each take so long to send their copies. */
    @ParameterizedTest
    @CsvSource({"0,0", "100,0", "0,100"})
    void connectionThatIsOverAtOnceIsGroupedAndGetsNoRules(long clientMs, long serverMs) {
        fabric.copyMs = packet -> packet.inPort().equals(op.client.port) ? clientMs : serverMs;
        Talk.Leg leg = op.first().shake();
        send(Direction.REVERSE, Frames.tcp(leg.back, Frames.FIN | Frames.ACK, ~leg.seq + 1, leg.seq + 1,
                "1e08200100000001", 0));
        send(Direction.FORWARD, leg.fin(Direction.FORWARD));
        fabric.time.run(500);

        assertEquals(List.of(1L, 1L), op.counted(Counter.CONNECTIONS, Counter.CLOSED));
        assertEquals(0, fabric.installs);
        fabric.assertNothingRemains();
    }

    @ParameterizedTest
    @EnumSource(Direction.class)
    void resetEndsOneSubflowAndTheConnectionOutlivesItsLast(Direction direction) {
        List<Talk.Leg> legs = List.of(op.first().open(), op.join().open());
        legs.forEach(leg -> send(direction, leg.reset(direction)));
        assertEquals(List.of(SubflowInfo.State.IDLE), states());

        op.join().open().assertSteered();
        assertEquals(2, fabric.counted(Counter.JOINS));
    }

    @ParameterizedTest
    @EnumSource(Direction.class)
    void fastCloseEndsThemAll(Direction direction) {
        op.first().open();
        send(direction, op.join().open().fastClose(direction));
        fabric.time.run(RuleSets.LINGER_MS + 100);

        fabric.assertNothingRemains();
    }

    @Test
    void idleSubflowEndsAtItsFins() {
        Talk.Leg leg = op.first().open();
        fabric.time.run(40_000);
        assertEquals(List.of(SubflowInfo.State.IDLE), states());

        leg.close();
        fabric.assertNothingRemains();
    }

    @ParameterizedTest
    @CsvSource({"true,1", "false,0", "false,-1000", "false,2000000000"})
    void resetFromElsewhereOrBeyondWhatWasSentChangesNothing(boolean elsewhere, int offset) {
        Talk.Leg leg = op.first().open();
        Nic from = elsewhere ? fabric.host(2, "10.0.0.66", 100e6) : op.client;
        fabric.carry(from, op.server, Frames.tcp(leg.ends, Frames.RST, leg.seq + offset, 0, "", 0));
        fabric.time.run(2000);

        assertEquals(List.of(SubflowInfo.State.ACTIVE), states());
        leg.assertSteered();
    }

    @Test
    void subflowWhoseHostIgnoredAResetGetsItsPlaceBack() {
        op.first().open().stream(Direction.FORWARD, () -> 1e6);
        Talk.Leg join = op.join().open();
        join.stream(Direction.FORWARD, () -> 1e6);
        send(Direction.FORWARD, join.reset(Direction.FORWARD));
        assertEquals(1, states().size());
        fabric.time.run(6000);

        assertEquals(List.of(SubflowInfo.State.ACTIVE, SubflowInfo.State.ACTIVE), states());
        join.assertSteered();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void synOnAFlowsPortsEndsItOnlyOnceItIsAnswered(boolean mptcp) {
        Talk.Leg old = op.first().open();
        Talk.Leg heir = new Talk(fabric, Version.V1, 0, 2).first(op.client, op.server).between(old.ends);
        heir.synOptions = mptcp ? heir.synOptions : "";
        send(Direction.FORWARD, heir.syn());
        assertEquals(List.of(SubflowInfo.State.ACTIVE), states());

        send(Direction.REVERSE, heir.synAck());
        assertEquals(List.of(), fabric.connections());
        assertEquals(1, fabric.counted(Counter.PORT_REUSED));
    }
}
