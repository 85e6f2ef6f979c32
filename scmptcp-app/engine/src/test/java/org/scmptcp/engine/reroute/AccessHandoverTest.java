package org.scmptcp.engine.reroute;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.HandoverInfo;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Version;

/** Planned ends of a terminal's access link. */
class AccessHandoverTest {
    private static final long NEXT_FROM_MS = 10_000;
    private static final long END_MS = 20_000;

    private Operator op = new Operator(Graphs.lattice(2, 2), 1, 4, 5);
    private Nic next;

    private void plan(Nic old, int nextAt, Optional<Integer> addressId) {
        next = op.fabric.host(nextAt, "10.0.0.9", 100e6);
        op.load(ContactPlan.of(0, 100_000, List.of(
                Contact.access(old.hostKey(), old.port.switchId(), 0, END_MS).toBuilder().terminal("t").build(),
                Contact.access(next.hostKey(), next.port.switchId(), NEXT_FROM_MS, 90_000).toBuilder().terminal("t")
                        .addressId(addressId).build())));
    }

    private Talk.Leg busy(Talk.Leg leg) {
        leg.open().stream(Direction.FORWARD, () -> 1e6);
        return leg;
    }

    /** What the client has been told, on either antenna, without the repeats. */
    private List<Command> told() {
        return Stream.of(op.client, next).flatMap(nic -> op.talk.commands(nic, false).stream()).distinct()
                .sorted(Comparator.comparingInt(Command::counter)).collect(toList());
    }

    private List<PathControl> controls() {
        return told().stream().map(Command::control).distinct().collect(toList());
    }

    @BeforeEach
    void keepThePolicyOut() {
        op.fabric.set(Settings.POLICY, Policy.SHORTEST);
    }

    @Test
    void opensOnTheNextLinkAndThenClosesAllOnTheOld() {
        busy(op.first());
        busy(op.join());
        plan(op.client, 2, Optional.empty());
        op.runUntil(END_MS - 3000);
        assertEquals(List.of(Command.of(PathControl.open(1, 1), Optional.of(1), false, 1)), told());

        op.talk.join(next, op.server).open();
        op.runUntil(END_MS - 2000);
        assertEquals(1, told().size(), "the old link is used for as long as it safely can be");
        op.runUntil(END_MS - 1000);
        assertEquals(List.of(PathControl.open(1, 1), PathControl.close(1), PathControl.close(2)), controls());
        assertEquals(HandoverInfo.Stage.CLEAR, op.reports.handovers(1).get(0).stage());

        op.runUntil(END_MS + 100);
        assertEquals(List.of(1L, 0L, 0L),
                op.counted(Counter.HANDOVERS, Counter.HANDOVER_MISSED, Counter.COMMAND_UNDELIVERED));
        assertEquals(1, op.fabric.connection().subflows().stream().filter(Subflow::isLive).count());
        assertTrue(op.events(Type.HANDOVER_BEGAN).get(0).message().startsWith("The link of t to 1 ends in"));
    }

    @Test
    void closeThatALaterOneOvertookIsRepeatedWithANewCounter() {
        busy(op.first());
        busy(op.join());
        plan(op.client, 2, Optional.empty());
        op.runUntil(NEXT_FROM_MS);
        op.talk.join(next, op.server).open();
        op.runUntil(END_MS);
        assertEquals(List.of(1, 2, 1, 2), Lists.transform(told(), command -> command.control().pathId()));
    }

    /** A host declines to close its only working subflow, and that uses up the counter. */
    @Test
    void closeWithoutEffectIsRepeatedWithANewCounter() {
        busy(op.first());
        plan(op.client, 2, Optional.empty());
        op.runUntil(NEXT_FROM_MS);
        op.talk.join(next, op.server).open();
        op.runUntil(END_MS);
        assertEquals(List.of(PathControl.close(1), PathControl.close(1)), Lists.transform(told(), Command::control));
    }

    @Test
    void joinToAnAntennaThatIsNotLocatedYetIsGroupedAndSteered() {
        op.first().open();
        plan(op.server, 3, Optional.empty());
        op.runUntil(NEXT_FROM_MS);
        op.fabric.tell((engine, nowMs) -> engine.hostGone(nowMs, next.hostKey()));

        op.talk.join(op.client, next).open().assertSteered();
        assertEquals(List.of(1L, 0L), op.counted(Counter.JOINS, Counter.NO_ROUTE));
    }

    @Test
    void portThatAwaitsAnAntennaIsWatchedOnlyUnderAPlan() {
        Port down = Graphs.port(2, 77);
        op.fabric.tell((engine, nowMs) -> engine.topologyChanged(nowMs,
                Graphs.builder(op.fabric.links, 1e6).addDownPort(down).build()));
        assertFalse(op.fabric.tables.isWatched(down));
        op.load(ContactPlan.of(0, END_MS, List.of(Contact.access(op.client.hostKey(), down.switchId(), 0, END_MS))));
        assertTrue(op.fabric.tables.isWatched(down));
    }

    @Test
    void opensNothingIfTheHostDidItself() {
        busy(op.first());
        plan(op.client, 2, Optional.empty());
        op.runUntil(NEXT_FROM_MS);
        op.talk.join(next, op.server).open();
        op.runUntil(END_MS);
        assertEquals(List.of(PathControl.close(1)), controls());
    }

    @Test
    void closesNothingIfTheNextLinkDoesNotComeUp() {
        busy(op.first());
        plan(op.client, 2, Optional.of(7));
        op.runUntil(END_MS + 40_000);

        assertEquals(List.of(Command.of(PathControl.open(1, 1), Optional.of(7), false, 1)), told());
        assertEquals(List.of(1L, 0L), op.counted(Counter.HANDOVER_MISSED, Counter.COMMAND_UNDELIVERED));
    }

    @Test
    void unansweredJoinIsNotReliedOn() {
        busy(op.first());
        plan(op.client, 2, Optional.empty());
        op.runUntil(END_MS - 2500);
        op.fabric.send(next, op.talk.join(next, op.server).syn());
        op.runUntil(END_MS);
        assertTrue(controls().stream().allMatch(PathControl::opens));
    }

    @Test
    void subflowFromTheAntennasEarlierPassIsNotReliedOn() {
        busy(op.first());
        plan(op.client, 2, Optional.of(1));
        op.talk.join(next, op.server).open();
        op.runUntil(END_MS);
        assertEquals(List.of(PathControl.open(1, 1)), controls());
    }

    @Test
    void finishedConnectionsDoNotCrowdOutALiveOne() {
        IntStream.range(2, 300).forEach(seed ->
                new Talk(op.fabric, Version.V1, 5, seed).first(op.client, op.server).shake());
        busy(op.first());
        plan(op.client, 2, Optional.empty());
        op.runUntil(END_MS + 100);
        assertEquals(List.of(PathControl.open(1, 1)), controls());
    }

    @Test
    void subflowWhosePathIdWasReusedIsClosedAlready() {
        busy(op.first());
        Talk.Leg evicted = op.join().open();
        plan(op.client, 2, Optional.empty());
        op.runUntil(NEXT_FROM_MS);
        Talk.Leg heir = op.talk.join(next, op.server);
        heir.synOptions = heir.synOptions.replaceFirst("1e05f0..05$", "1e05f00" + evicted.pathId + "05");
        heir.open();
        op.runUntil(END_MS + 100);
        assertEquals(List.of(PathControl.close(1)), controls());
        assertEquals(List.of(0L), op.counted(Counter.HANDOVER_MISSED));
    }

    @Test
    void serversHandoverClosesThroughTheClient() {
        busy(op.first());
        plan(op.server, 3, Optional.empty());
        op.runUntil(END_MS - 3000);
        assertEquals(List.of(), told());
        op.talk.join(op.client, next).open();
        op.runUntil(END_MS);
        assertEquals(List.of(PathControl.close(1)), controls());
    }

    @Test
    void connectionAtItsLimitMakesRoomFirst() {
        op = new Operator(Graphs.lattice(2, 2), 1, 4, 2);
        keepThePolicyOut();
        busy(op.first());
        busy(op.join());
        plan(op.client, 2, Optional.empty());
        op.runUntil(END_MS);
        assertEquals(List.of(PathControl.close(1), PathControl.open(2, 1)), controls());
    }

    @Test
    void hostWithoutAgentIsReported() {
        op = new Operator(Graphs.lattice(2, 2), 1, 4, 0);
        busy(op.first());
        plan(op.client, 2, Optional.empty());
        op.runUntil(END_MS - 100);
        assertEquals(HandoverInfo.Stage.BLOCKED, op.reports.handovers(1).get(0).stage());
        assertEquals(List.of(), told());
    }

    @Test
    void subflowOnTheNextLinkIsNotClosedInFavourOfOneThatEnds() {
        busy(op.first());
        plan(op.client, 2, Optional.empty());
        op.runUntil(NEXT_FROM_MS);
        Talk.Leg heir = busy(op.talk.join(next, op.server));
        op.fabric.tell((engine, nowMs) ->
                engine.close(nowMs, op.fabric.connection().id(), heir.ends.tuple().srcPort()));
        op.runUntil(END_MS);
        assertFalse(controls().contains(PathControl.close(heir.pathId)));
    }
}
