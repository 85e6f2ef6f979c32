package org.scmptcp.sim;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.Tools;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.operate.Effort;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.sim.Stopwatch.Cause;

/** Plays a job for {@code bench scale}, and measures what each kind of work costs the engine. */
final class CostRun {
    /** Of the connections, the last to open are timed, so that the engine's tables are nearly full. */
    private static final double TIMED_SHARE = 0.2;
    /** For the last handshakes to end. */
    private static final long HANDSHAKES_US = Timeline.seconds(1);
    /** A new flow is measured after two polls, and its expected rate is forgotten after another. */
    private static final int SETTLING_POLLS = 3;
    private static final int LINK_EVENTS = 5;
    private static final long STEP_US = Timeline.ms(Engine.TICK_MS);
    private static final double FULL = 0.99;

    private final ObjectNode result = JsonNodeFactory.instance.objectNode();
    private final Stopwatch watch = new Stopwatch();
    private final Job job;
    private final Simulation simulation;
    private final Timeline time;
    private final Engine engine;

    CostRun(Job job) {
        this.job = job;
        simulation = new Simulation(job, job.engineSettings());
        time = simulation.time;
        engine = simulation.controller.engine;
        // Sharing the links costs more than all else. It need only keep up with the polls.
        simulation.traffic.minStepUs = Timeline.ms(job.pollMs);
    }

    Engine engine() {
        return engine;
    }

    /** The connections open and settle, some links fail, and then the rebalancer makes a pass. */
    ObjectNode play() {
        time.runUntil(0);
        simulation.controller.watch = watch;
        timeDecisions();
        time.runUntil(time.nowUs() + SETTLING_POLLS * Timeline.ms(job.pollMs));
        long settledUs = time.nowUs();
        double settledMs = watch.totalMs(Cause.values());
        double countersMs = watch.totalMs(Cause.COUNTER);
        Random random = new Random(job.seed);
        ArrayNode events = result.putArray("linkEvents");
        IntStream.range(0, LINK_EVENTS).forEach(i -> failLink(random, events.addObject()));
        timePass(result.putObject("rebalancingPass"));
        double spanS = (time.nowUs() - settledUs) / 1e6;
        result.put("engineMsPerS", (watch.totalMs(Cause.values()) - settledMs) / spanS)
                .put("countersMsPerS", (watch.totalMs(Cause.COUNTER) - countersMs) / spanS);
        ObjectNode longest = result.putObject("longestCallMs");
        Stream.of(Cause.values()).forEach(cause -> longest.put(Words.label(cause), watch.longestMs(cause)));
        describeTraffic();
        return result;
    }

    private void timeDecisions() {
        double lastS = job.scenario.connections.stream().mapToDouble(plan -> plan.startS).max().orElseThrow();
        time.runUntil(Timeline.seconds(lastS * (1 - TIMED_SHARE)));
        double beforeMs = watch.totalMs(Cause.PACKET);
        long before = subflowsOpened();
        time.runUntil(Timeline.seconds(lastS) + HANDSHAKES_US);
        long decisions = subflowsOpened() - before;
        result.put("decisionsTimed", decisions)
                .put("decisionUs", (watch.totalMs(Cause.PACKET) - beforeMs) * 1000 / decisions);
    }

    private long subflowsOpened() {
        return engine.counted(Counter.CONNECTIONS) + engine.counted(Counter.JOINS);
    }

    /** Cuts a random link of a random subflow, so a busy one more likely, until all its subflows work again. */
    private void failLink(Random random, ObjectNode out) {
        List<Subflow> far = subflows().filter(subflow -> subflow.works() && subflow.forth.switches.size() > 1)
                .collect(toList());
        List<String> path = far.get(random.nextInt(far.size())).forth.switches;
        int hop = random.nextInt(path.size() - 1);
        SimPort simPort = simulation.network.simPort(path.get(hop), path.get(hop + 1));
        Predicate<Subflow> crosses = subflow -> subflow.forth.channels.contains(simPort.out)
                || subflow.forth.channels.contains(simPort.in);
        List<Subflow> cut = far.stream().filter(crosses).collect(toList());
        out.put("subflows", cut.size());
        long beganUs = time.nowUs();
        double beforeMs = watch.totalMs(Cause.NETWORK, Cause.TICK);
        simulation.controller.mostPending = 0;
        simulation.setLink(path.get(hop), path.get(hop + 1), false);
        runUntil("a repair", () -> {
            cut.removeIf(subflow -> !subflow.isEstablished() || subflow.works() && !crosses.test(subflow));
            return cut.isEmpty();
        });
        out.put("cpuMs", watch.totalMs(Cause.NETWORK, Cause.TICK) - beforeMs)
                .put("simulatedMs", (time.nowUs() - beganUs) / 1e3)
                .put("mostRuleSetsPending", simulation.controller.mostPending);
        simulation.setLink(path.get(hop), path.get(hop + 1), true);
        time.runUntil(time.nowUs() + HANDSHAKES_US);
    }

    /** A tick under another policy ends the pass that is under way, and makes a whole new one due. */
    private void timePass(ObjectNode out) {
        Settings settings = engine.settings();
        simulation.controller.tell(nowMs -> engine.settingsChanged(nowMs, settings.with(Settings.POLICY, "shortest")));
        time.runUntil(time.nowUs() + STEP_US);
        simulation.controller.tell(nowMs -> engine.settingsChanged(nowMs, job.engineSettings()));
        long begun = effort().passesBegun();
        Pass pass;
        do {
            // Anew before each tick, so that the pass's first is counted too.
            pass = new Pass();
            step("a pass's start");
        } while (effort().passesBegun() == begun);
        long ended = pass.endedBefore;
        runUntil("a pass's end", () -> effort().passesEnded() > ended);
        pass.describe(out);
    }

    private Effort effort() {
        return Tools.effort(engine);
    }

    private void runUntil(String what, BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            step(what);
        }
    }

    private void step(String awaited) {
        checkState(time.nowUs() < Timeline.seconds(job.scenario.durationS), "the run ended before %s", awaited);
        time.runUntil(time.nowUs() + STEP_US);
    }

    private void describeTraffic() {
        List<Subflow> working = subflows().filter(Subflow::works).collect(toList());
        result.put("subflows", engine.flowCount()).put("workingSubflows", working.size())
                .put("meanHops", working.stream().mapToInt(each -> each.forth.switches.size() - 1).average().orElse(0))
                .put("subflowsAtFullAccess", working.stream().map(each -> each.forth.channels)
                        .filter(way -> isFull(way.get(0)) || isFull(Iterables.getLast(way))).count())
                .put("stationsWithoutPlainRules", engine.counted(Counter.STATION_LIMIT));
        int[] ofFlows = simulation.tables.flowRuleCounts();
        int[] plain = simulation.tables.plainRuleCounts();
        int[] ofLabels = simulation.network.switches.stream().mapToInt(each -> each.labels.size()).toArray();
        result.put("rulesPerSubflow", IntStream.of(ofFlows).sum() / (double) engine.flowCount());
        ObjectNode perSwitch = result.putObject("rulesPerSwitch");
        describeRules(perSwitch, IntStream.range(0, plain.length).map(at -> ofFlows[at] + plain[at] + ofLabels[at]));
        describeRules(perSwitch.putObject("flows"), IntStream.of(ofFlows));
        describeRules(perSwitch.putObject("plain"), IntStream.of(plain));
        describeRules(perSwitch.putObject("labels"), IntStream.of(ofLabels));
    }

    private static void describeRules(ObjectNode out, IntStream bySwitch) {
        IntSummaryStatistics counts = bySwitch.summaryStatistics();
        out.put("mean", counts.getAverage()).put("most", counts.getMax());
    }

    private static boolean isFull(SimLink channel) {
        return channel.sent.bps() >= channel.capacityBps * FULL;
    }

    private Stream<Subflow> subflows() {
        return simulation.transfers.stream().flatMap(SimConnection::established);
    }

    /** What the engine does from now on, with the optimiser's own time apart. */
    private final class Pass {
        final long endedBefore = effort().passesEnded();

        private final Stopwatch optimiser = new Stopwatch();
        private final long beganUs = time.nowUs();
        private final double engineBeforeMs = watch.totalMs(Cause.values());
        private final long actionsBefore = simulation.controller.actions();

        Pass() {
            Tools.timeBalancing(engine, work -> optimiser.time(Cause.TICK, () -> {
                work.run();
                return null;
            }));
        }

        void describe(ObjectNode out) {
            out.put("cpuS", optimiser.totalMs(Cause.TICK) / 1e3).put("longestSliceMs", optimiser.longestMs(Cause.TICK))
                    .put("engineCpuS", (watch.totalMs(Cause.values()) - engineBeforeMs) / 1e3)
                    .put("simulatedS", (time.nowUs() - beganUs) / 1e6)
                    .put("actions", simulation.controller.actions() - actionsBefore);
        }
    }
}
