package org.scmptcp.sim;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.wire.Tuple;

/** Plays a job, and writes down what the receivers got and what the engine did. */
final class Recording {
    private static final int REPORT_EVERY_S = 5;
    private static final double MBIT_PER_BYTE = 8e-6;

    private final ObjectNode result = JsonNodeFactory.instance.objectNode();
    private final Simulation simulation;
    private final double durationS;
    private final List<Series> connections;
    private final List<Series> udpFlows;

    private Recording(Job job, Settings settings) {
        simulation = new Simulation(job, settings);
        durationS = job.scenario.durationS;
        connections = simulation.transfers.stream()
                .map(transfer -> new Series(transfer.delivery.bytes, job.payloadShare)).collect(toList());
        udpFlows = simulation.udpFlows.stream().map(flow -> new Series(flow.delivered, 1)).collect(toList());
    }

    static ObjectNode play(Job job, Settings settings) {
        return new Recording(job, settings).play();
    }

    private ObjectNode play() {
        Timeline time = simulation.time;
        time.at(Timeline.seconds(durationS * 2 / 3), () -> connections.forEach(Series::mark));
        ArrayNode adjustments = result.putArray("adjustments");
        List<Series> lasting = new ArrayList<>(udpFlows);
        IntStream.range(0, connections.size()).filter(i -> simulation.transfers.get(i).plan.sizeBytes == null)
                .forEach(i -> lasting.add(connections.get(i)));
        for (int second = 1; second <= durationS; second++) {
            time.runUntil(Timeline.seconds(second));
            lasting.forEach(Series::endSecond);
            if (second % REPORT_EVERY_S == 0) {
                adjustments.addObject().put("byS", second).put("count", simulation.controller.actions());
            }
        }
        time.runUntil(Timeline.seconds(durationS));
        describeEngine(simulation.controller.engine);
        result.putObject("handovers").put("betweenSwitches", simulation.schedule.linkHandovers)
                .put("atSites", simulation.schedule.accessHandovers)
                .put("subflowsCut", simulation.transfers.stream().mapToInt(transfer -> transfer.subflowsCut).sum());
        ArrayNode list = result.putArray("connections");
        for (int i = 0; i < connections.size(); i++) {
            describe(simulation.transfers.get(i), connections.get(i), list.addObject());
        }
        list = result.putArray("udpFlows");
        for (int i = 0; i < udpFlows.size(); i++) {
            Job.Udp plan = simulation.udpFlows.get(i).plan;
            list.addObject().put("name", plan.name).put("offeredMbps", plan.mbps)
                    .put("deliveredMbps", round(udpFlows.get(i).meanMbps(plan.stopS - plan.startS)))
                    .set("mbpsBySecond", udpFlows.get(i).bySecond);
        }
        return result;
    }

    private void describeEngine(Engine engine) {
        result.put("moves", engine.counted(Counter.MOVED)).put("opens", engine.counted(Counter.TOLD_TO_OPEN))
                .put("closes", engine.counted(Counter.TOLD_TO_CLOSE))
                .put("lastActionS", simulation.controller.lastActionUs().map(us -> round(us / 1e6)).orElse(null));
        ObjectNode counters = result.putObject("counters");
        Stream.of(Counter.values()).filter(counter -> engine.counted(counter) > 0)
                .forEach(counter -> counters.put(counter.label(), engine.counted(counter)));
        ArrayNode warnings = result.putArray("warnings");
        engine.undeliveredCommands().forEach(warnings::add);
        engine.pluginWarnings().forEach(warning -> warnings.add(warning.problem()));
        if (engine.counted(Counter.FLOW_LIMIT) > 0) {
            warnings.add("There were more flows than maxFlows, and the rest were left to the plain rules.");
        }
        if (engine.counted(Counter.STATION_LIMIT) > 0) {
            warnings.add("Some hosts got no plain rules. Their traffic is flooded unless it is steered.");
        }
    }

    private void describe(SimConnection transfer, Series series, ObjectNode out) {
        double mbps = series.meanMbps(durationS / 3);
        // The rates of many small flows must still add up.
        out.put("name", transfer.plan.name).put("mbps", transfer.plan.sizeBytes == null ? round(mbps) : mbps)
                .put("subflowsCut", transfer.subflowsCut).put("mostSubflows", transfer.mostSubflows)
                .put("longestOutageS", transfer.outages.longestUs()
                        .or(() -> transfer.delivery.arrivalUs().map(us -> 0L))
                        .map(us -> round(us / 1e6)).orElse(null));
        if (transfer.plan.sizeBytes != null) {
            long startUs = Timeline.seconds(transfer.plan.startS);
            Optional<Long> arrivalUs = transfer.delivery.arrivalUs();
            long sent = (long) (transfer.delivery.bytes.bytes() * simulation.job.payloadShare);
            out.put("bytes", arrivalUs.isPresent() ? transfer.plan.sizeBytes : Math.min(sent, transfer.plan.sizeBytes))
                    .put("completionS", arrivalUs.map(us -> (us - startUs) / 1e6).orElse(null));
        }
        ArrayNode subflows = out.putArray("subflows");
        transfer.established().forEach(subflow -> {
            Tuple tuple = subflow.tuple;
            boolean arrives = subflow.forth.arrives;
            ArrayNode path = subflows.addObject()
                    .put("src", tuple.src().toString()).put("srcPort", tuple.srcPort())
                    .put("dst", tuple.dst().toString()).put("dstPort", tuple.dstPort())
                    .put("mbps", round(subflow.bps() * simulation.job.payloadShare / 1e6))
                    .put("delayMs", arrives ? Double.valueOf(round(subflow.forth.delayMs())) : null).putArray("path");
            if (arrives) {
                subflow.forth.switches.forEach(path::add);
            }
        });
        out.set("mbpsBySecond", series.bySecond);
    }

    private static double round(double value) {
        return Math.round(value * 1e3) / 1e3;
    }

    /** What one receiver got. */
    private static final class Series {
        final ArrayNode bySecond = JsonNodeFactory.instance.arrayNode();

        private final ByteCounter meter;
        private final double mbitPerByte;
        private double bytesAtSecond;
        private double bytesAtMark;

        Series(ByteCounter meter, double payloadShare) {
            this.meter = meter;
            mbitPerByte = MBIT_PER_BYTE * payloadShare;
        }

        void endSecond() {
            bySecond.add(round((meter.bytes() - bytesAtSecond) * mbitPerByte));
            bytesAtSecond = meter.bytes();
        }

        void mark() {
            bytesAtMark = meter.bytes();
        }

        /** Spreads what came since the mark, or since the start if there is none, over the given time. */
        double meanMbps(double seconds) {
            return (meter.bytes() - bytesAtMark) * mbitPerByte / seconds;
        }
    }
}
