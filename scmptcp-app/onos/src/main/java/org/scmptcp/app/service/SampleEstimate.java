package org.scmptcp.app.service;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.onosproject.net.DeviceId;
import org.scmptcp.api.Observation;
import org.scmptcp.api.ObservedFlow;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.operate.SampleWindow;
import org.scmptcp.engine.operate.SampledPacket;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.wire.Tuple;

/** Adds up sFlow's packet samples, and says what they leave unseen. */
final class SampleEstimate {
    /** The half-width of a 95% interval is this over the root of the number of samples. */
    private static final double ERROR_PERCENT = 196;

    private final SampleWindow seen;
    private final Map<Tuple, List<SampledPacket>> byFlow;

    private SampleEstimate(SampleWindow seen) {
        this.seen = seen;
        byFlow = seen.all().stream().filter(each -> each.tuple().isPresent())
                .collect(groupingBy(each -> each.tuple().orElseThrow(), LinkedHashMap::new, toList()));
    }

    static Observation of(SampleWindow seen) {
        return new SampleEstimate(seen).observation();
    }

    private Observation observation() {
        // Not every segment of a subflow need carry an option, so one that does speaks for its flow.
        List<ObservedFlow> mptcp = byFlow.entrySet().stream()
                .filter(flow -> flow.getValue().stream().anyMatch(each -> each.kind() == SampledPacket.Kind.MPTCP))
                .map(flow -> ObservedFlow.of(Translation.flow(flow.getKey()), bps(flow.getValue().stream()),
                        flow.getValue().size(),
                        flow.getValue().stream().flatMap(each -> each.token().stream()).findFirst()))
                .sorted(Comparator.comparingDouble(flow -> -flow.rateBps())).collect(toList());
        List<Integer> tokens = mptcp.stream().flatMap(flow -> flow.token().stream()).collect(toList());
        double mptcpBps = mptcp.stream().mapToDouble(ObservedFlow::rateBps).sum();
        double tcpBps = bps(byFlow.values().stream().flatMap(List::stream));
        double otherBps = bps(ofKind(SampledPacket.Kind.OTHER));
        double unexplained = seen.countedBps() > 0 ? Math.max(0, 1 - (tcpBps + otherBps) / seen.countedBps()) : 0;
        Optional<Long> samplingRate = seen.all().stream().mapToLong(SampledPacket::samplingRate)
                .filter(rate -> rate > 0).average().stream().mapToObj(Math::round).findAny();
        // Where sFlow comes from everywhere and the ports count nothing, no sample means no traffic.
        boolean blind = seen.all().isEmpty() && (seen.countedBps() > 0 || !seen.silentSwitches().isEmpty());
        DoubleUnaryOperator ifKnown = bps -> blind ? Double.NaN : bps;
        return Observation.builder().windowMs(seen.windowMs()).countedBps(seen.countedBps())
                .mptcpBps(ifKnown.applyAsDouble(mptcpBps))
                .otherTcpBps(ifKnown.applyAsDouble(Math.max(0, tcpBps - mptcpBps)))
                .otherBps(ifKnown.applyAsDouble(otherBps))
                .unreadableBps(ifKnown.applyAsDouble(bps(ofKind(SampledPacket.Kind.CUT_SHORT))))
                .unexplainedShare(unexplained)
                .samples(seen.all().size()).shortSamples(ofKind(SampledPacket.Kind.CUT_SHORT).count())
                .samplingRate(samplingRate)
                .switchesWithoutSflow(seen.silentSwitches().stream().map(DeviceId::deviceId).collect(toImmutableList()))
                .mptcpFlows(mptcp.size()).otherTcpFlows(byFlow.size() - mptcp.size())
                .groupedFlows(tokens.size()).connections(Set.copyOf(tokens).size())
                .flows(mptcp.stream().limit(Observation.MAX_LISTED).collect(toImmutableList()))
                .caveats(caveats(samplingRate, unexplained, mptcp.size() - tokens.size()))
                .build();
    }

    private List<String> caveats(Optional<Long> samplingRate, double unexplained, int ungrouped) {
        List<String> caveats = new ArrayList<>();
        if (seen.all().isEmpty()) {
            caveats.add("No packet sample has come from a host port, so MPTCP cannot be told from other traffic.");
        } else {
            caveats.add(samplingRate.map(rate -> "One packet in " + rate + " is sampled, so small flows are missed. ")
                    .orElse("") + "With " + Words.count(seen.all().size(), "sample") + ", the total is good to about "
                    + Math.round(ERROR_PERCENT / Math.sqrt(seen.all().size())) + "%, and each part less so.");
        }
        if (Math.round(unexplained * 100) > 0) {
            caveats.add("No readable sample stands for " + Math.round(unexplained * 100) + "% of the "
                    + Words.rate(seen.countedBps()) + " that the ports count.");
        }
        if (!seen.silentSwitches().isEmpty()) {
            caveats.add("No sFlow comes from " + Words.count(seen.silentSwitches().size(), "switch")
                    + ", so what hosts send there is not sampled.");
        }
        long cut = ofKind(SampledPacket.Kind.CUT_SHORT).count();
        if (cut > 0) {
            caveats.add("The headers of " + Words.count(cut, "sample")
                    + " end before the TCP options do. Have the switches sample 160 bytes or more.");
        }
        if (ungrouped > 0) {
            caveats.add("The connection is unknown for " + Words.count(ungrouped, "MPTCP flow")
                    + ", since only a handshake names it, and none was sampled.");
        }
        return List.copyOf(caveats);
    }

    private Stream<SampledPacket> ofKind(SampledPacket.Kind kind) {
        return seen.all().stream().filter(each -> each.kind() == kind);
    }

    private double bps(Stream<SampledPacket> samples) {
        return samples.mapToDouble(SampledPacket::bytes).sum() * 8000 / seen.windowMs();
    }
}
