package org.scmptcp.engine.reroute;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.SubflowInfo.State;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;

/** An action that would do nothing, or less than was asked, says so; and the lists show what came of one. */
class OperatorActionsTest {
    private final Operator op = new Operator(Graphs.lattice(2, 2), 1, 4, 5);
    private final Fabric fabric = op.fabric;
    private Talk.Leg first;

    @BeforeEach
    void connect() {
        fabric.set(Settings.POLICY, "shortest");
        first = op.first().open();
    }

    private void open(int count) {
        fabric.tell((engine, nowMs) -> engine.open(
                nowMs, fabric.connection().id(), first.ends.tuple().srcPort(), count, Optional.empty(), false));
    }

    private void close(Talk.Leg leg) {
        fabric.tell((engine, nowMs) -> engine.close(nowMs, fabric.connection().id(), leg.ends.tuple().srcPort()));
    }

    private List<State> listed() {
        return Lists.transform(op.reports.beginScan().proceed().orElseThrow().subflows, row -> row.subflow.state());
    }

    private static void assertConflict(String words, Executable action) {
        String message = assertThrows(ScmptcpException.Conflict.class, action).getMessage();
        assertTrue(message.contains(words), message);
    }

    @Test
    void noMoreAreAskedForThanTheClientHasRoomFor() {
        op.join().open();
        assertConflict("has 2 subflows of the 5 that its client allows, so only 3 more", () -> open(4));
        open(2);
        assertConflict("and 2 on the way", () -> open(2));
        open(1);
        assertConflict("close one first", () -> open(1));
        assertEquals(2, fabric.counted(Counter.TOLD_TO_OPEN));
    }

    @ParameterizedTest
    @CsvSource({"2,The host opened only 2 at the command to open 3", "3,The host obeyed the command to open 3"})
    void outcomeSaysHowManyWereOpened(int joins, String words) {
        first.stream(Direction.FORWARD, () -> 1e6);
        open(3);
        fabric.time.run(520);
        IntStream.range(0, joins).forEach(each -> op.join().open());
        fabric.time.run(5000);

        String message = Iterables.getOnlyElement(op.events(Type.COMMAND_CONFIRMED)).message();
        assertTrue(message.startsWith(words), message);
        assertEquals(1, fabric.counted(Counter.COMMAND_SENT));
    }

    @Test
    void subflowIsClosingThenClosedAndThenGone() {
        first.stream(Direction.FORWARD, () -> 1e6);
        Talk.Leg join = op.join().open();
        close(join);
        fabric.time.run(520);
        assertEquals(List.of(State.ACTIVE, State.CLOSING), listed());
        assertConflict("closing", () -> close(join));

        join.close();
        assertEquals(List.of(State.ACTIVE, State.CLOSED), listed());
        fabric.time.run(10_000);
        assertEquals(List.of(State.ACTIVE), listed());
    }

    @Test
    void connectionWhoseLastSubflowWasResetHasEndedUnlessItIsJoinedAgain() {
        fabric.send(op.client, first.reset(Direction.FORWARD));
        fabric.time.run(100);
        assertEquals(List.of(List.of(), 0), List.of(listed(), op.reports.connectionCount()));
        assertEquals(State.CLOSED, op.reports.snapshot(fabric.connection().id()).subflows.get(0).subflow.state());
        List.<Executable>of(() -> open(1), () -> close(first), () -> op.pin(first, ""), () -> op.reroute(first, ""))
                .forEach(action -> assertConflict("has ended", action));

        Talk.Leg join = op.join().open();
        assertEquals(List.of(List.of(State.CLOSED, State.ACTIVE), 1), List.of(listed(), op.reports.connectionCount()));
        join.close();
        assertEquals(0, op.reports.connectionCount());
        fabric.time.run(fabric.engine.settings().get(Settings.RETENTION_S) * 1000L + 1000);
        assertEquals(List.of(List.of(), 0), List.of(fabric.connections(), op.reports.connectionCount()));
    }

    @Test
    void rerouteToTheSamePathHasNothingToDo() {
        assertConflict("on that path already", () -> op.reroute(first, Operator.path(first)));
        assertConflict("the policy prefers", () -> op.reroute(first, ""));
    }
}
