package org.scmptcp.engine.handshake;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Version;

/** The race for a handshake's segments, and the signed command that follows when it is lost. */
class InjectionTest {
    private static final long TOO_SLOW_MS = 50;

    private final Operator op = new Operator(Graphs.lattice(2, 2), 1, 4, 5);
    private final Fabric fabric = op.fabric;

    @BeforeEach
    void useThePapersPolicy() {
        fabric.set(Settings.POLICY, Policy.LBA);
    }

    private List<PathControl> signed(Talk talk) {
        return talk.commands(op.client, false).stream().map(Command::control).distinct().collect(toList());
    }

    private void transfer(Talk.Leg leg) {
        leg.stream(Direction.FORWARD, () -> 25e6);
        fabric.time.run(800);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, TOO_SLOW_MS})
    void hostIsAskedOnceEitherWay(long holdMs) {
        fabric.holdMs = () -> holdMs;
        Talk.Leg leg = op.first().open();
        transfer(leg);

        List<PathControl> more = List.of(PathControl.open(1, 1));
        assertEquals(holdMs == 0 ? more : List.of(), leg.control.stream().collect(toList()));
        assertEquals(holdMs == 0 ? List.of() : more, signed(op.talk));
        assertEquals(List.of(1L, holdMs == 0 ? 1L : 0), op.counted(Counter.ASKED_FOR_MORE, Counter.INJECTED));
        assertTrue(fabric.tables.rules().noneMatch(rule -> rule.role() == Rule.Role.TAP));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, TOO_SLOW_MS})
    void joinThatCanOnlyShareABottleneckIsRefusedEitherWay(long holdMs) {
        Talk.Leg first = op.first().open();
        op.join().open();
        fabric.holdMs = () -> holdMs;
        Talk.Leg third = op.join().open();
        transfer(first);

        PathControl close = PathControl.close(third.pathId);
        assertEquals(Optional.of(close).filter(any -> holdMs == 0), third.control);
        assertEquals(holdMs == 0 ? List.of() : List.of(close), signed(op.talk));
        third.close();
        assertEquals(2, fabric.connection().subflows().size());
        assertEquals(List.of(1L, holdMs == 0 ? 0 : 1L), op.counted(Counter.REFUSED, Counter.COMMAND_CONFIRMED));
    }

    @Test
    void repeatedSynAckCarriesTheSameCommand() {
        Talk.Leg leg = op.first();
        fabric.carry(op.client, op.server, leg.syn());
        byte[] first = fabric.carry(op.server, op.client, leg.synAck());

        assertTrue(Frames.segment(first).options().pathControl().isPresent());
        assertArrayEquals(first, fabric.carry(op.server, op.client, leg.synAck()));
        assertEquals(1, fabric.counted(Counter.INJECTED));
    }

    @Test
    void synAckWithoutRoomIsSentOnAndTheCommandFollows() {
        Talk.Leg leg = op.first();
        leg.synAckOptions += "01".repeat(8);
        transfer(leg.open());

        assertEquals(Optional.empty(), leg.control);
        assertEquals(List.of(PathControl.open(1, 1)), signed(op.talk));
    }

    @Test
    void nothingIsHeldWhenThereIsNothingToSay() {
        new Talk(fabric, Version.V1, 0, 2).first(op.client, op.server).open();
        new Talk(fabric, Version.V1, 1, 3).first(op.client, op.server).open();

        assertEquals(0, fabric.holds);
    }

    @Test
    void distantControllerKeepsNoHandshakeWaiting() {
        fabric.installMs = rules -> 500;
        for (int seed = 2; seed < 8; seed++) {
            new Talk(fabric, Version.V1, 0, seed).first(op.client, op.server).shake();
            fabric.time.run(1100);
        }
        fabric.time.run(10_000);
        Talk.Leg leg = op.first().shake();
        transfer(leg);
        fabric.time.run(2000);

        assertEquals(0, fabric.holds);
        assertEquals(List.of(PathControl.open(1, 1)), signed(op.talk));
    }

    @Test
    void serverThatDeniesJoinsIsSentNone() {
        Talk.Leg leg = op.first();
        leg.synAckOptions = leg.synAckOptions.replace("1e0c0101", "1e0c0121");
        fabric.set(Settings.POLICY, Policy.UTILITY);
        transfer(leg.open());
        fabric.time.run(30_000);

        assertEquals(Optional.empty(), leg.control);
        assertEquals(List.of(), signed(op.talk));
        Operator.assertRefused(ScmptcpException.Kind.CONFLICT, "srcPort", () -> op.engine.open(fabric.time.nowMs(),
                fabric.connection().id(), leg.ends.tuple().srcPort(), 1, Optional.empty(), false));
    }
}
