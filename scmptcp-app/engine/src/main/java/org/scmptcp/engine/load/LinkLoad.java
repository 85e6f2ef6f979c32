package org.scmptcp.engine.load;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.engine.topology.Topology;

/**
 * The load on one direction of a link, access links included. It comes from sFlow while that is fresh, and from
 * OpenFlow's statistics otherwise.
 *
 * <p>Counters lag, so a flow's expected rate is added to the measured one until a whole measuring window lies after
 * its start. Otherwise a burst of connections would all take the same "empty" link.
 */
public final class LinkLoad {
    /** Even beside a flood, a flow gets this share of a link. */
    public static final double MIN_OPEN_SHARE = 0.01;

    /** The time that a new flow is given to reach its rate. */
    private static final long RAMP_MS = 2000;
    /** Port and rule counters are read at different moments, so a smaller gap between them means nothing. */
    private static final double MIN_FOREIGN_SHARE = 0.2;

    /** Loss comes in bursts, so a link counts as lossy for this long after one. */
    private static final long LOSSY_MS = 10_000;

    private final Supplier<Thresholds> thresholds;
    private final Map<LinkInfo.Source, Gauge> gauges = new EnumMap<>(LinkInfo.Source.class);
    private final ForeignFlows foreign = new ForeignFlows();
    private final LastingMinimum lastingForeignBps = new LastingMinimum();
    private Map<Cohort, Allowance> allowances = new LinkedHashMap<>();
    private double capacityBps = Topology.ASSUMED_CAPACITY_BPS;
    private LinkInfo.Source source;
    private long measuredAtMs;
    private double measuredBps;
    private double loss;
    private long lossyAtMs = Long.MIN_VALUE / 2;
    private Long congestedSinceMs;
    private long congestedAtMs = Long.MIN_VALUE / 2;
    private double rateBps;
    private double routedBps;
    private int routedFlows;
    /** The routed flows whose rates are only expected so far, and those rates. */
    private int guessedFlows;
    private double guessedBps;
    private double udpBps;
    private int udpFlows;
    private boolean routedUpdated;
    private boolean carriesLowDelay;
    private double price;

    LinkLoad(Supplier<Thresholds> thresholds) {
        this.thresholds = thresholds;
    }

    public double capacityBps() {
        return capacityBps;
    }

    /** Where the last measurement came from, if there has been one. */
    public Optional<LinkInfo.Source> source() {
        return Optional.ofNullable(source);
    }

    public long ageMs(long nowMs) {
        return source == null ? Long.MAX_VALUE : nowMs - measuredAtMs;
    }

    public double measuredBps() {
        return measuredBps;
    }

    /** The share of the offered packets that were dropped. */
    public double loss() {
        return loss;
    }

    /** Tells whether it has lately lost so many packets that TCP's rates are erratic, with long time-outs. */
    public boolean isLossy() {
        return measuredAtMs - lossyAtMs < LOSSY_MS;
    }

    /** The utility that one more bit a second here was worth when {@code utility} last looked, or 0 if it has not. */
    public double price() {
        return price;
    }

    public void setPrice(double newPrice) {
        price = newPrice;
    }

    /** The measured rate, plus what is expected of flows too new to show in it. */
    public double rateBps() {
        return rateBps;
    }

    public double utilisation() {
        return rateBps / capacityBps;
    }

    /** The routed flows that carry data here, and the others that sFlow has seen. */
    public int activeFlows() {
        return routedFlows + foreign.count();
    }

    /** Tells whether the link was measured to be a bottleneck, or what was placed since will make it one. */
    public boolean isBottleneck() {
        return congestedSinceMs != null || utilisation() >= thresholds.get().utilisation();
    }

    /** For how long every measurement has shown a bottleneck, or -1 if the last did not. */
    public long congestedForMs() {
        return congestedSinceMs == null ? -1 : measuredAtMs - congestedSinceMs;
    }

    /** For how long no measurement has shown a bottleneck. */
    public long calmForMs() {
        return measuredAtMs - congestedAtMs;
    }

    /** Tells whether traffic that asks for low delay has lately come this way. An access link never says so. */
    public boolean carriesLowDelay() {
        return carriesLowDelay;
    }

    public void setCarriesLowDelay(boolean carries) {
        carriesLowDelay = carries;
    }

    /** The part of the rate that the routed flows do not explain. */
    public double unroutedBps() {
        return Math.max(0, measuredBps - routedBps);
    }

    /** The same, unless it is too small to be more than an error of measurement. */
    public double foreignBps() {
        return unroutedBps() < capacityBps * MIN_FOREIGN_SHARE ? 0 : unroutedBps();
    }

    /** What the routed UDP flows offer, which may be more than arrives here. They are among {@link #tcpFlows}. */
    public double udpBps() {
        return udpBps;
    }

    /** The capacity, less the lasting foreign traffic that does not give way to TCP. */
    public double tcpCapacityBps() {
        return Math.max(capacityBps - lastingForeignBps.get() * (1 - foreign.tcpShare()), capacityBps * MIN_OPEN_SHARE);
    }

    /** The flows that share {@link #tcpCapacityBps}, whoever routed them. */
    public int tcpFlows() {
        return routedFlows + foreign.tcpFlows();
    }

    /** What those flows carry, as far as the link's own counters bear it out. */
    public double tcpBps() {
        return Math.min(routedBps, measuredBps) + foreignTcpBps();
    }

    /** The same, with the flows that are too new to show in those counters. */
    public double expectedTcpBps() {
        return Math.min(routedBps, Math.min(rateBps, capacityBps)) + foreignTcpBps();
    }

    public double foreignTcpBps() {
        return lastingForeignBps.get() * foreign.tcpShare();
    }

    /**
     * The paper's estimate of what one more flow would get: the spare capacity, or an equal share if that is more.
     * UDP is not shared with, nor is foreign traffic unless sFlow shows that it is TCP.
     */
    public double availableBps() {
        return availableBps(rateBps, routedFlows - udpFlows + 1);
    }

    /** The same estimate for a flow that is on the link already, at the given rate. */
    public double availableToBps(double ownBps) {
        return availableBps(rateBps - ownBps, Math.max(1, routedFlows - udpFlows));
    }

    private double availableBps(double othersBps, int sharers) {
        double unyieldingBps = udpBps + foreignBps() * (1 - foreign.tcpShare());
        double sharedBps = Math.max(capacityBps - unyieldingBps, capacityBps * MIN_OPEN_SHARE);
        return Math.max(capacityBps - Math.max(0, othersBps), sharedBps / (sharers + foreign.tcpFlows()));
    }

    /** A load with the same routed flows, and nothing else known. */
    LinkLoad unmeasured() {
        LinkLoad load = new LinkLoad(thresholds);
        load.addGuessed(guessedFlows, guessedBps);
        load.addRouted(udpFlows, udpBps, true);
        load.addRouted(routedFlows - udpFlows, routedBps - udpBps, false);
        return load;
    }

    void setCapacity(double bps) {
        capacityBps = bps;
    }

    /** The counts are those of the reading that are of this direction. Foreign traffic must last for the period. */
    void read(PortReading reading, long bytes, long packets, long drops, long foreignPeriodMs) {
        LinkInfo.Source from = reading.source();
        long atMs = reading.atMs();
        Gauge gauge = gauges.computeIfAbsent(from, key -> new Gauge());
        boolean outranked = from == LinkInfo.Source.OPENFLOW && source == LinkInfo.Source.SFLOW
                && ageMs(atMs) <= thresholds.get().sflowFreshMs();
        if (!gauge.read(atMs, reading.clockMs(), bytes, packets, drops) || outranked) {
            return;
        }
        source = from;
        measuredAtMs = atMs;
        measuredBps = gauge.bytes.bps();
        loss = gauge.loss();
        lossyAtMs = loss >= thresholds.get().loss() ? atMs : lossyAtMs;
        if (!thresholds.get().isBottleneck(congestedSinceMs != null, measuredBps / capacityBps, loss)) {
            congestedSinceMs = null;
        } else if (congestedSinceMs == null) {
            congestedSinceMs = gauge.bytes.windowStartMs();
        }
        congestedAtMs = congestedSinceMs == null ? congestedAtMs : atMs;
        foreign.settle(atMs);
        // Until the rules' counters have caught up, a routed flow that has sped up looks like foreign traffic.
        routedUpdated &= !lastingForeignBps.add(atMs, Math.max(foreignBps(), unrefutedForeignBps()), foreignPeriodMs,
                routedUpdated
                || routedFlows == 0);
        if (allowances.keySet().removeIf(cohort -> cohort.placedAtMs + RAMP_MS <= gauge.bytes.windowStartMs())) {
            // A map never gives back the room that a burst made it take.
            allowances = new LinkedHashMap<>(allowances);
        }
        recompute();
    }

    /** A rate that is only expected does not show that foreign traffic has gone. Else each move would seem to. */
    private double unrefutedForeignBps() {
        return guessedFlows == 0 ? 0 : Math.min(lastingForeignBps.get(), measuredBps - routedBps + guessedBps);
    }

    void addGuessed(int flows, double bps) {
        guessedFlows += flows;
        guessedBps = guessedFlows == 0 ? 0 : guessedBps + bps;
    }

    ForeignFlows foreign() {
        return foreign;
    }

    void addRouted(int flows, double bps, boolean udp) {
        routedUpdated = true;
        routedFlows += flows;
        routedBps = routedFlows == 0 ? 0 : routedBps + bps;
        if (udp) {
            udpFlows += flows;
            udpBps = udpFlows == 0 ? 0 : udpBps + bps;
        }
    }

    /** Some of what was measured as foreign may have turned out to be a routed flow's, which must not count twice. */
    void reviewForeign() {
        lastingForeignBps.lower(foreignBps());
    }

    void allow(Cohort cohort, double expectedBps) {
        Allowance allowance = allowances.get(cohort);
        if (allowance == null) {
            allowance = new Allowance(measuredBps);
            allowances.put(cohort, allowance);
        }
        allowance.flows++;
        allowance.expectedBps += expectedBps;
        rateBps += expectedBps;
    }

    /** Takes back one flow's part of its cohort's allowance, unless that has lapsed. */
    void disallow(Cohort cohort, double expectedBps) {
        Allowance allowance = allowances.get(cohort);
        if (allowance != null) {
            allowance.expectedBps -= expectedBps;
            if (--allowance.flows == 0) {
                allowances.remove(cohort);
            }
            // Nearly what recompute would give, in constant time: a repair releases thousands at once.
            rateBps = allowances.isEmpty() ? measuredBps : Math.max(measuredBps, rateBps - expectedBps);
        }
    }

    /** Adds each allowance to what was measured before it, so that a flow which partly shows does not count twice. */
    private void recompute() {
        double bps = 0;
        for (Allowance allowance : allowances.values()) {
            bps = Math.max(bps, allowance.measuredBeforeBps) + allowance.expectedBps;
        }
        rateBps = Math.max(bps, measuredBps);
    }

    /** What is expected here of one cohort's flows together. */
    private static final class Allowance {
        final double measuredBeforeBps;
        double expectedBps;
        int flows;

        Allowance(double measuredBeforeBps) {
            this.measuredBeforeBps = measuredBeforeBps;
        }
    }
}
