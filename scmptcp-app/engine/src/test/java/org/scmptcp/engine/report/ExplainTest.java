package org.scmptcp.engine.report;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.flow.FlowHistory;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.FlowReport;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

class ExplainTest {
    private static final String BLANKED = "01010101";

    private final Operator op = new Operator(Graphs.lattice(2, 2), 1, 2, 0);

    private FlowReport explain(Talk.Leg leg) {
        return op.reports.explain(leg.back.tuple());
    }

    private PlainCause cause(Talk.Leg leg) {
        return explain(leg).plainCause().orElseThrow();
    }

    private PlainCause causeAfter(Talk.Leg leg, Consumer<Talk.Leg> change) {
        change.accept(leg);
        leg.open();
        return cause(leg);
    }

    @Test
    void decisionKeepsItsFiguresAndAlternativesHaveThoseOfNow() {
        op.fabric.set(Settings.POLICY, "lba");
        op.fabric.load(Graphs.link(1, 2), 24e6);
        op.fabric.load(Graphs.link(3, 4), 10e6);
        op.fabric.time.run(5000);
        Talk.Leg leg = op.first().open();
        FlowReport.Candidate shortest = Iterables.getOnlyElement(explain(leg).alternatives());
        assertTrue(shortest.shortest() && shortest.reason().startsWith("It offers less"), shortest.reason());
        assertEquals(List.of("1/2-2/1", 1.0), List.of(shortest.limitingLink().toString(), shortest.delayMs()));
        assertEquals(1e6, shortest.availableBps(), 1e5);

        op.fabric.load(Graphs.link(4, 2), 25e6);
        op.fabric.time.run(5000);
        FlowReport account = explain(leg);
        RouteChange step = Iterables.getOnlyElement(account.changes());
        assertEquals(List.of("opened", Policy.LBA, "3/4-4/3"),
                List.of(step.label(), step.policy(), step.limitingLink().toString()));
        assertEquals(15e6, step.expectedBps(), 1e5);
        assertEquals("4/2-2/4", account.current().orElseThrow().limitingLink().toString());
        assertTrue(account.alternatives().get(0).reason().endsWith("lba does not move a running flow."));
    }

    @Test
    void aPathThatTwoBulkFlowsShareCostsAboutWhatTheirRatesAreWorth() {
        Fabric line = new Fabric(Graphs.line(1));
        List<Talk.Leg> legs = IntStream.rangeClosed(1, 2).mapToObj(i -> new Talk(line, Version.V1, 0, i)
                .first(line.host(1, "10.1.0." + i, 100e6), line.host(2, "10.2.0." + i, 100e6)).open())
                .collect(toList());
        legs.forEach(leg -> leg.stream(Direction.FORWARD, () -> 12.5e6));
        line.time.run(15_000);
        Supplier<Optional<Double>> price =
                () -> line.engine.reports().explain(legs.get(0).ends.tuple()).current().orElseThrow().price();

        assertEquals(1 / 12.5, price.get().orElseThrow(), 0.02);
        line.set(Settings.POLICY, "lba");
        assertEquals(Optional.empty(), price.get());
    }

    @Test
    void lastMovesAreKeptWithTheirCauses() {
        Talk.Leg leg = op.first().open();
        for (int i = 0; i < FlowHistory.MAX_CHANGES; i++) {
            op.reroute(leg, i % 2 == 0 ? "1342" : "12");
            op.fabric.time.run(1200);
        }
        op.drain(Drain.ofLink(Graphs.link(1, 2), 0));
        op.fabric.time.run(1200);
        assertEquals("It is drained, or about to end.", Iterables.getOnlyElement(explain(leg).alternatives()).reason());
        op.fabric.cut(Graphs.link(3, 4));
        op.fabric.time.run(60_000);

        assertEquals(List.of("operator", "operator", "operator", "operator", "drain", "repair"),
                Lists.transform(explain(leg).changes(), RouteChange::label));
        assertEquals(Optional.empty(), explain(leg).current());
    }

    @Test
    void eachWayOfBeingPlainIsToldApart() {
        assertEquals(PlainCause.NOT_SEEN, cause(op.first()));
        assertEquals(PlainCause.NOT_OFFERED, causeAfter(op.first(), leg -> leg.synOptions = Frames.SYN_OPTIONS));
        assertEquals(PlainCause.OPTION_STRIPPED,
                causeAfter(op.first(), leg -> leg.synOptions = Frames.SYN_OPTIONS + BLANKED));
        assertEquals(PlainCause.SYN_ACK_WITHOUT_OPTION,
                causeAfter(op.first(), leg -> leg.synAckOptions = Frames.SYN_OPTIONS));
        assertEquals(PlainCause.ACK_WITHOUT_OPTION, causeAfter(op.first(), leg -> leg.ackOptions = Frames.TIMESTAMPS));
        assertEquals(List.of("synAckWithoutOption", "ackWithoutOption"), op.causes(Type.FALLBACK));
        assertEquals(PlainCause.UNKNOWN_TOKEN, cause(op.join().open()));
        Talk.Leg running = op.first();
        running.path();
        assertEquals(PlainCause.HANDSHAKE_MISSED, cause(running));

        op.fabric.set(Settings.MAX_CONNECTIONS, 1);
        assertEquals(Optional.empty(), explain(op.first().open()).plainCause());
        assertEquals(PlainCause.CONNECTION_LIMIT, cause(op.first().open()));
        op.fabric.set(Settings.SCOPE_PORTS, 80);
        assertEquals(PlainCause.OUT_OF_SCOPE, cause(op.first().open()));
        op.fabric.set(Settings.MODE, "observe");
        assertEquals(PlainCause.OBSERVE_ONLY, cause(op.first()));
    }

    @Test
    void flowIsFoundOnItsVlan() {
        Talk.Leg leg = op.talk.first(op.fabric.host(1, "10.0.1.1", 5e6, 7), op.fabric.host(2, "10.0.1.2", 5e6, 7));
        Tuple tuple = leg.open().ends.tuple();
        assertEquals(tuple, op.reports.explain(
                Tuple.of(Frame.UNTAGGED, tuple.src(), tuple.srcPort(), tuple.dst(), tuple.dstPort())).tuple());
    }
}
