package org.scmptcp.engine.pipeline;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.network.RecoveryPhase;
import org.scmptcp.engine.topology.Link;

/**
 * A restarted controller knows nothing of the plain rules in the switches. Here they lead a server's frames over the
 * last links of a ring without labels, which the new engine no longer needs. The server then leaves its switch. For one
 * of its places, the first of those links is the one that floods do not take.
 */
class EarlierRulesTest {
    private static final int SWITCHES = 9;

    private final Fabric fabric = new Fabric(ring());

    static Stream<Arguments> homesAndWaysToLeave() {
        return IntStream.rangeClosed(1, SWITCHES).boxed()
                .flatMap(home -> Stream.of(Arguments.of(home, true), Arguments.of(home, false)));
    }

    @ParameterizedTest
    @MethodSource("homesAndWaysToLeave")
    void framesNeverCircleAndNoRuleIsLeft(int home, boolean outOfReach) {
        Nic server = fabric.host(home, "10.0.0.100", 1e8);
        List<Nic> clients = IntStream.rangeClosed(1, SWITCHES).mapToObj(at -> fabric.host(at, "10.0.0." + at, 1e8))
                .collect(toList());
        filterNear(home, List.of(Filter.builder().dstMac(server.mac).dstMask(Frames.BROADCAST).build()));
        fabric.time.run(Fabric.PROBATION_MS);
        fabric.stopEngine();
        filterNear(home, List.of());
        fabric.replaceEngine(List.of(), true);
        // With its links' codes on record, the new engine gives labels at once.
        fabric.time.run(Fabric.PROBATION_MS);

        if (outOfReach) {
            fabric.attach(server, SWITCHES + 1, 1e8);
        } else {
            fabric.tell((engine, nowMs) -> engine.hostGone(nowMs, server.hostKey()));
        }
        while (!fabric.isSettled()) {
            clients.forEach(client -> fabric.send(client, client.datagramTo(server)));
            fabric.time.run(500);
        }

        fabric.time.run(RecoveryPhase.SWEEP_MS + Engine.TICK_MS);
        assertEquals(List.of(), fabric.tables.plainRules().getOrDefault(server.hostKey(), List.of()).stream()
                .filter(rule -> !rule.outPort().equals(server.port)).collect(toList()));
    }

    private static List<Link> ring() {
        return IntStream.rangeClosed(1, SWITCHES).mapToObj(at -> Graphs.link(at, at % SWITCHES + 1)).collect(toList());
    }

    private void filterNear(int home, List<Filter> filters) {
        IntStream.range(0, 3).forEach(hops -> fabric.filter("" + (1 + (home - 1 + hops) % SWITCHES), filters));
    }
}
