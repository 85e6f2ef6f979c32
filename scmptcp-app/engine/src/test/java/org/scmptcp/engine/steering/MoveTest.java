package org.scmptcp.engine.steering;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.api.Histogram;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.handshake.InstallDelay;
import org.scmptcp.engine.network.ControlChannel;
import org.scmptcp.engine.rules.RuleSets;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.wire.Version;

class MoveTest {
    private Fabric fabric = new Fabric(Graphs.lattice(4, 4));
    private Talk.Leg leg;
    private int sent;

    /** Opens a subflow that sends a numbered frame each way every millisecond. No plain rule hides a gap. */
    private void connect(int from, int to) {
        leg = new Talk(fabric, Version.V1, 0, 1)
                .first(fabric.host(from, "10.0.0.1", 5e6), fabric.host(to, "10.0.0.2", 5e6)).open();
        fabric.tables.onlySteered = true;
        fabric.packetIns = 0;
        leg.from.received.clear();
        leg.to.received.clear();
    }

    private void talk(long ms) {
        for (long i = 0; i < ms; i++) {
            fabric.send(leg.from, leg.data(Direction.FORWARD, sent));
            fabric.send(leg.to, leg.data(Direction.REVERSE, sent++));
            fabric.time.run(1);
        }
    }

    private void reroute(List<String> path) {
        Operator.reroute(fabric, leg, path);
    }

    @Test
    void onlyARepairReplacesItsEntriesInOneStep() {
        fabric.set(Settings.POLICY, "shortest");
        connect(1, 6);
        reroute(List.of("1", "5", "6"));
        fabric.time.run(200);
        assertEquals(List.of(1L, 0), List.of(fabric.counted(Counter.MOVED), fabric.replacements));

        fabric.cut(Graphs.link(5, 6));
        fabric.time.run(200);
        assertEquals(List.of(1L, 1), List.of(fabric.counted(Counter.REPAIRED), fabric.replacements));
        leg.assertSteered();
    }

    /** On a full mesh, so that two paths often share links, and in opposite orders. */
    private static List<String> randomPath(Random random) {
        List<List<String>> parts = new ArrayList<>(
                List.of(List.of("2", "3"), List.of("4", "5"), List.of("6", "7"), List.of("8")));
        Collections.shuffle(parts, random);
        List<String> path = new ArrayList<>(List.of("1"));
        parts.subList(0, random.nextInt(5)).forEach(path::addAll);
        path.add("9");
        return path;
    }

    @Test
    void losesNothingWhereverThePathsCrossAndWhicheverMoveFails() {
        Random random = new Random(4);
        fabric = new Fabric(IntStream.rangeClosed(1, 9).boxed()
                .flatMap(a -> IntStream.range(1, a).mapToObj(b -> Graphs.link(b, a))).collect(toList()));
        fabric.set(Settings.POLICY, "shortest");
        connect(1, 9);
        fabric.installMs = rules -> (5 + random.nextInt(20)) * (random.nextInt(8) == 0 ? -1 : 1);
        for (int i = 0; i < 150; i++) {
            List<String> before = fabric.connection().subflows().get(0).route().switches();
            List<String> wanted = Stream.generate(() -> randomPath(random)).filter(path -> !path.equals(before))
                    .findFirst().orElseThrow();
            long failures = fabric.counted(Counter.MOVE_FAILED);
            int installs = fabric.installs;
            leg.to.paths.clear();
            reroute(wanted);
            talk(150);
            fabric.time.run(1200);

            List<String> expected = fabric.counted(Counter.MOVE_FAILED) > failures ? before : wanted;
            assertEquals(List.of(expected, expected),
                    List.of(leg.to.lastPath(), fabric.connection().subflows().get(0).route().switches()));
            assertEquals(4, fabric.tables.rules().count());
            assertEquals(List.of(sent, sent, 0),
                    List.of(leg.from.received.size(), leg.to.received.size(), fabric.packetIns), "move " + i);
            assertTrue(List.of(before, wanted).containsAll(leg.to.paths), "a frame has mixed the two routes");
            assertEquals(wanted.equals(before) ? 0 : 1, fabric.installs - installs);
        }
        assertTrue(fabric.counted(Counter.MOVE_FAILED) > 10 && fabric.counted(Counter.MOVED) > 50);
    }

    @Test
    void moveOntoALinkThatDiesLosesFramesOnlyUntilItsEntriesAreOut() {
        connect(1, 2);
        fabric.tables.onlySteered = false;
        reroute(List.of("1", "5", "6", "2"));
        talk(5);
        fabric.cut(Graphs.link(5, 6));
        talk(1500);
        fabric.time.run(10);

        assertEquals(List.of("1", "2"), leg.to.lastPath());
        assertTrue(sent - leg.to.received.size() <= 2 * Fabric.INSTALL_MS, "" + leg.to.received.size());
        leg.assertSteered();
        assertEquals(4, fabric.tables.rules().count());
    }

    @ParameterizedTest
    @CsvSource({"1 5 2,no working link leads from 5 to '2'", "5 6 2,must run from 1 to 2", "1 5 1 2,twice"})
    void impossiblePathIsRefused(String path, String cause) {
        connect(1, 2);
        String message = assertThrows(IllegalArgumentException.class, () -> reroute(List.of(path.split(" "))))
                .getMessage();
        assertTrue(message.contains(cause), message);
    }

    @Test
    void theFirstRulesAndARepairAreTimedAndAnOrdinaryMoveIsNot() {
        fabric.set(Settings.POLICY, "shortest");
        connect(1, 6);
        reroute(List.of("1", "5", "6"));
        fabric.time.run(2000);
        fabric.installMs = rules -> 250;
        fabric.cut(Graphs.link(5, 6));
        fabric.time.run(2000);

        Histogram steered = fabric.engine.steerTimes();
        assertEquals(1, steered.counts().stream().mapToLong(count -> count).sum());
        assertTrue(steered.sumMs() >= InstallDelay.USUAL_MS && steered.sumMs() <= Fabric.STEER_MS);
        Histogram repaired = fabric.engine.repairTimes();
        assertEquals(List.of(250L, 1L),
                List.of(repaired.sumMs(), repaired.counts().get(Histogram.BOUNDS_MS.indexOf(250L))));
    }

    @Test
    void deadLinkIsRepairedWithOneRuleSetAndNoPacketIn() {
        connect(1, 4);
        int installs = fabric.installs;
        fabric.cut(Graphs.link(2, 3));
        fabric.time.run(Fabric.INSTALL_MS);

        leg.assertSteered();
        assertEquals(List.of(1, 0), List.of(fabric.installs - installs, fabric.packetIns));
        assertEquals(1, fabric.counted(Counter.REPAIRED));
        fabric.time.run(1200);
        assertEquals(4, fabric.tables.rules().count());
    }

    /** Connects two hosts on a ring, so many hops apart by either way. Returns both ways, the one taken first. */
    private List<List<String>> ring(int hops) {
        fabric = new Fabric(IntStream.rangeClosed(1, 2 * hops).mapToObj(at -> Graphs.link(at, at % (2 * hops) + 1))
                .collect(toList()));
        fabric.set(Settings.POLICY, "shortest");
        connect(1, 1 + hops);
        List<String> taken = leg.path();
        return List.of(taken, taken.stream().map(id -> "" + (1 + (2 * hops + 1 - Integer.parseInt(id)) % (2 * hops)))
                .collect(toList()));
    }

    private Set<Rule> rules() {
        return fabric.tables.rules().collect(toSet());
    }

    private void assertOnlyEntriesDiffer(Set<Rule> before) {
        assertEquals(List.of(Rule.Role.ENTRY, Rule.Role.ENTRY),
                Sets.difference(rules(), before).stream().map(Rule::role).collect(toList()));
        assertEquals(4, rules().size());
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 24, 34, 35, 75})
    void moveOfAnyLengthLosesNoFrameAndChangesOneRuleEachWayUnlessItHasRelays(int hops) {
        List<List<String>> ways = ring(hops);
        Random random = new Random(hops);
        fabric.installMs = rules -> 1 + random.nextInt(40);
        fabric.removeMs = () -> 1 + random.nextInt(40);
        for (int move = 1; move <= 4; move++) {
            Set<Rule> before = rules();
            List<String> way = ways.get(move % 2);
            fabric.time.after(20, () -> reroute(way));
            assertEquals(Set.of(), leg.losses(150));
            fabric.time.run(RuleSets.LINGER_MS);

            assertEquals(List.of(way, before.size()), List.of(leg.path(), rules().size()));
            if (hops <= 34) {
                assertOnlyEntriesDiffer(before);
            }
        }
    }

    @Test
    void repairChangesOneRuleEachWayAndLosesOnlyWhatWasSentBeforeThat() {
        List<List<String>> ways = ring(24);
        fabric.tables.onlySteered = false;
        for (int repair = 0; repair < 4; repair++) {
            Set<Rule> before = rules();
            List<Integer> way = Lists.transform(ways.get(repair % 2), Integer::parseInt);
            Link link = Graphs.link(way.get(12), way.get(13));
            long cutAtMs = fabric.time.nowMs() + 50;
            fabric.time.after(50, () -> fabric.cut(link));

            assertTrue(leg.losses(100).last() <= cutAtMs + Fabric.INSTALL_MS);
            assertOnlyEntriesDiffer(before);
            assertEquals(ways.get(1 - repair % 2), leg.path());
            fabric.heal(link);
        }
    }

    /** ONOS withdraws no intent while one of its switches is away, so that one's priority stays taken. */
    @ParameterizedTest
    @CsvSource({"relay,40", "entry,4", "entry,40"})
    void rulesLeftInADeadSwitchDoNotKeepAFlowFromMoving(String role, int columns) {
        fabric = new Fabric(Graphs.lattice(3, columns));
        fabric.set(Settings.POLICY, "shortest");
        connect(1, columns);
        fabric.tables.onlySteered = false;
        if (role.equals("entry")) {
            fabric.switchOff("1");
            fabric.attach(leg.from, 1 + columns, 5e6);
            leg.sendUntilSteered();
        } else {
            fabric.switchOff(rules().stream().filter(rule -> rule.role() == Rule.Role.RELAY)
                    .map(rule -> rule.outPort().switchId()).sorted().findFirst().orElseThrow());
        }
        fabric.time.run(ControlChannel.TIMEOUT_MS + 2 * RuleSets.LINGER_MS);

        for (int row : List.of(2, 1, 2)) {
            List<String> way = new ArrayList<>();
            IntStream.range(role.equals("entry") ? 1 : 0, row).forEach(at -> way.add("" + (1 + at * columns)));
            IntStream.rangeClosed(1, columns).forEach(at -> way.add("" + (at + row * columns)));
            IntStream.rangeClosed(1, row).forEach(at -> way.add("" + (row + 1 - at) * columns));
            fabric.time.after(20, () -> reroute(way));
            assertEquals(Set.of(), leg.losses((int) RuleSets.LINGER_MS + 300));
            assertEquals(way, leg.path());
        }
    }

    @Test
    void flowCanBeMovedWithoutEnd() {
        List<List<String>> ways = ring(2);
        fabric.installMs = rules -> 1;
        fabric.removeMs = () -> 1;
        for (int move = 1; move <= 20_000; move++) {
            reroute(ways.get(move % 2));
            talk(2);
        }
        fabric.time.run(10);

        assertEquals(List.of(20_000L, 4L), List.of(fabric.counted(Counter.MOVED), fabric.tables.rules().count()));
        assertEquals(List.of(sent, sent + 1), List.of(leg.from.received.size(), leg.to.received.size()));
    }

    @Test
    void handshakeThatLosesItsLinkCarriesOnByAnother() {
        Talk talk = new Talk(fabric, Version.V1, 0, 1);
        leg = talk.first(fabric.host(1, "10.0.0.1", 5e6), fabric.host(2, "10.0.0.2", 5e6));
        fabric.carry(leg.from, leg.to, leg.syn());
        fabric.cut(Graphs.link(1, 2));
        fabric.time.run(20);
        leg.open().assertSteered();

        assertEquals(Optional.of(talk.clientKey), fabric.connection().clientKey());
    }

    @Test
    void anySequenceOfFaultsAndMovesEndsWithWorkingRules() {
        for (int seed = 0; seed < 40; seed++) {
            Random random = new Random(seed);
            List<Link> links = Graphs.lattice(3, 3);
            fabric = new Fabric(links);
            connect(1, 9);
            // A flow that is cut off loses its rules, and must be seen on its plain route to get new ones.
            fabric.tables.onlySteered = false;
            fabric.installMs = rules -> (1 + random.nextInt(30)) * (random.nextInt(10) == 0 ? -1 : 1);
            for (int i = 0; i < 60; i++) {
                Link link = links.get(random.nextInt(links.size()));
                if (random.nextInt(3) == 0) {
                    fabric.cut(link);
                } else if (random.nextInt(3) > 0) {
                    fabric.heal(link);
                } else {
                    assertRefusedOrTaken(List.of("1", random.nextBoolean() ? "2" : "4", "5", "8", "9"));
                }
                talk(random.nextInt(3));
                fabric.time.run(random.nextBoolean() ? random.nextInt(30) : random.nextInt(1500));
            }
            fabric.installMs = rules -> 5;
            links.forEach(fabric::heal);
            leg.stream(Direction.FORWARD, () -> 1e5);
            fabric.time.run(8000);

            leg.assertSteered();
            assertEquals(4, fabric.tables.rules().count(), "seed " + seed);
            assertEquals(fabric.connection().subflows().get(0).route().switches(), leg.path());
        }
    }

    private void assertRefusedOrTaken(List<String> path) {
        try {
            reroute(path);
            assertEquals(path, fabric.connection().subflows().get(0).route().switches());
        } catch (IllegalArgumentException e) {
            assertTrue(e.getMessage().matches(".*(no working link|still changing|is idle|nothing to do).*"),
                    e.getMessage());
        }
    }
}
