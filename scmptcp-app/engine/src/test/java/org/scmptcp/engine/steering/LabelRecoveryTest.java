package org.scmptcp.engine.steering;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.PlainRule.Takes;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.network.PortProbation;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.wire.Version;

/** Engines change under two hosts that are equally far apart by either way round a ring, and so need relays. */
class LabelRecoveryTest {
    /** Every code has three digits, so a steered label lasts 12 hops. */
    private static final int HOPS = 14;
    private static final int BLIND_PORTS = 4;

    private final Fabric fabric = new Fabric(List.of());
    private Talk.Leg leg;
    private int rules = 6;

    /** The ports get their places in an order that a later engine could not guess. */
    @BeforeEach
    void connect() {
        fabric.set(Settings.POLICY, Policy.SHORTEST);
        fabric.connect(IntStream.rangeClosed(1, 2 * HOPS).mapToObj(at -> Graphs.link(at, at % (2 * HOPS) + 1))
                .collect(toList()), BLIND_PORTS);
        leg = new Talk(fabric, Version.V1, 0, 1)
                .first(fabric.host(1, "10.0.0.1", 1e8), fabric.host(1 + HOPS, "10.0.0.2", 1e8)).open();
        fabric.time.run(PortProbation.SHORT_MS);
        fabric.setupMs = () -> 20;
        fabric.plainMs = () -> 5;
    }

    private Map<String, Alphabet> alphabets() {
        return Maps.toMap(fabric.engine.topology().switches(), id -> fabric.tables.setup(id).alphabet());
    }

    private Set<PlainRule> plainRules() {
        return fabric.tables.plainRules().values().stream().flatMap(List::stream).collect(toSet());
    }

    /** Starts an engine under traffic, which goes on until that one has finished. */
    private SortedSet<Long> lossesOfRecovery(Talk.Leg sender, List<Connection> records, boolean restarted) {
        long startMs = fabric.time.nowMs() + 20;
        fabric.time.after(20, () -> fabric.replaceEngine(records, restarted));
        SortedSet<Long> lost = sender.losses(() -> {
            assertTrue(fabric.time.nowMs() < 30_000, () -> "no end" + fabric.tables.describe(leg.ends.tuple()));
            return fabric.time.nowMs() < startMs + 200 || !fabric.isSettled() || fabric.tables.rules().count() != rules;
        }, () -> fabric.engine.isRecovering() && fabric.time.nowMs() > startMs + 200 ? 100 : 2);
        leg.assertSteered();
        return lost;
    }

    @ParameterizedTest
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void coreKeepsItsRulesAndNoFrameIsLost(boolean restarted, boolean steered) {
        Map<String, Alphabet> alphabets = alphabets();
        Set<PlainRule> plain = plainRules();
        List<String> path = leg.path();
        fabric.set(Settings.SCOPE_PORTS, Talk.SERVER_PORT);
        fabric.time.run(100);
        fabric.setupListener = () -> assertEquals(alphabets, alphabets());
        fabric.plainListener = host -> assertEquals(plain, plainRules());
        Talk.Leg sender = steered ? leg : new Talk(fabric, Version.V1, 0, 2).first(leg.from, leg.to)
                .between(leg.from.to(leg.to, 4000, 80));
        fabric.tables.onlySteered = steered;

        assertEquals(Set.of(), lossesOfRecovery(sender, fabric.connections(), restarted));
        assertEquals(path, leg.path());
    }

    /** At these times the new relays, the new entries, and the old entries are half in or out, or the relays linger. */
    @ParameterizedTest
    @CsvSource({"true,5", "true,15", "true,25", "true,100", "false,5", "false,15", "false,25", "false,100"})
    void engineThatDiesInAMoveCostsNoFrame(boolean restarted, int afterMs) {
        List<Connection> records = fabric.connections();
        List<String> other = Lists.transform(leg.path(),
                id -> "" + (1 + (2 * HOPS + 1 - Integer.parseInt(id)) % (2 * HOPS)));
        Operator.reroute(fabric, leg, other);
        fabric.time.run(afterMs);
        fabric.stopEngine();

        assertEquals(Set.of(), lossesOfRecovery(leg, records, restarted));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void upgradeFromTheFirstReleaseKeepsTheSubflowOnItsPath(boolean restarted) {
        List<String> path = leg.path();
        fallBack();

        assertEquals(Set.of(), lossesOfRecovery(leg, fabric.connections(), restarted));
        assertEquals(List.of(path, 1L), List.of(leg.path(), fabric.counted(Counter.RECOVERED)));
    }

    /**
     * A frame that an old plain rule sends on has no label. If the next switch has just lost its own, that floods it,
     * which it cannot do from a link that the flood tree leaves out.
     */
    @Test
    void upgradeLosesFramesOnlyWhileTheOldPlainRulesAreSwept() {
        int blocked = IntStream.rangeClosed(1, 2 * HOPS).filter(at -> fabric.tables.setup("" + at).blockedPorts()
                .contains(Graphs.port(at, at % (2 * HOPS) + 1))).findFirst().orElseThrow();
        Talk.Leg across = new Talk(fabric, Version.V1, 0, 2).first(
                fabric.host((blocked + 2 * HOPS - 4) % (2 * HOPS) + 1, "10.0.1.1", 1e8),
                fabric.host((blocked + 3) % (2 * HOPS) + 1, "10.0.1.2", 1e8));
        fabric.time.run(PortProbation.SHORT_MS + 100);
        across.open();
        fallBack();
        rules = 8;

        SortedSet<Long> lost = lossesOfRecovery(across, fabric.connections(), true);
        assertTrue(lost.isEmpty() || lost.last() - lost.first() <= 3 * HOPS, lost::toString);
    }

    @Test
    void plainFramesGetLabelsWhateverComesBetweenTheSetupsReleaseAndTheNextTick() {
        fallBack();
        fabric.replaceEngine(List.of(), true);
        fabric.tell((engine, nowMs) -> engine.packet(nowMs, Packet.of(Packet.Kind.BYPASSED, leg.from.port,
                Frames.arp(leg.from.mac, Frames.BROADCAST, 1, "10.0.0.1", "10.0.0.2"))));
        fabric.filter("2", List.of(Filter.builder().vlan(9).build()));
        fabric.time.run(5000);

        assertEquals(List.of(true, true), plainRules().stream().filter(rule -> rule.takes() == Takes.FROM_HOSTS)
                .map(rule -> rule.label().isPresent()).collect(toList()));
    }

    private void fallBack() {
        fabric.fallBackToFirstRelease();
        // New alphabets give the links short codes.
        rules = 4;
    }
}
