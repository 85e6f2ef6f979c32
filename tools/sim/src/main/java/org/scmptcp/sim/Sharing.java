package org.scmptcp.sim;

import java.util.Arrays;
import java.util.List;

/**
 * What TCP's subflows get of the links, and the queues that they keep there.
 *
 * <p>Subflows that lose the same share of their packets have the same window, so their rates are inversely as their
 * round trips. Those include the queues, which depend on the rates. So the links are shared twice: first as if they
 * were empty, and then with the queues and the acknowledgements of that first result.
 */
final class Sharing {
    /** Keeps a path without delay from having all of a link. */
    private static final double MIN_ROUND_TRIP_MS = 0.1;
    /** Acknowledgements crowd out no more of a link's data than this. TCP does with fewer where they are lost. */
    private static final double MAX_ACK_LOAD = 0.5;

    /** For each subflow. */
    double[] ratesBps;
    /** For each channel: how many subflows it holds back, and their mean round trip on empty links. */
    final int[] held;
    final double[] roundTripsMs;

    private final double[] queuesMs;
    private final List<SimLink> channels;
    private final List<Subflow> subflows;
    /** The resources are what UDP leaves of the channels, and then one for each demand and each window. */
    private final double[] capacityBps;
    private final int[][] uses;
    private final int[] groups;

    Sharing(Job job, List<SimLink> channels, List<Subflow> subflows, double[] udpBps) {
        this.channels = channels;
        this.subflows = subflows;
        queuesMs = new double[channels.size()];
        held = new int[queuesMs.length];
        roundTripsMs = new double[queuesMs.length];
        uses = new int[subflows.size()][];
        groups = new int[subflows.size()];
        capacityBps = listResources(udpBps, job.coupled);
        if (job.ideal) {
            double[] equal = new double[uses.length];
            Arrays.fill(equal, 1);
            ratesBps = new WaterFilling(capacityBps, uses, groups, equal).rates;
        } else {
            shareByRoundTrips();
            makeRoomForAcks();
            shareByRoundTrips();
        }
    }

    private double[] listResources(double[] udpBps, boolean coupled) {
        double[] limitsBps = new double[udpBps.length + 2 * subflows.size()];
        for (SimLink channel : channels) {
            limitsBps[channel.index] = Math.max(0, channel.capacityBps - udpBps[channel.index]);
        }
        int resources = udpBps.length;
        int demand = 0;
        for (int i = 0; i < uses.length; i++) {
            Subflow subflow = subflows.get(i);
            boolean sibling = i > 0 && subflows.get(i - 1).transfer == subflow.transfer;
            groups[i] = coupled && sibling ? groups[i - 1] : i;
            int[] used = new int[subflow.forth.channels.size() + 2];
            int count = 0;
            for (SimLink channel : subflow.forth.channels) {
                used[count++] = channel.index;
            }
            if (Double.isFinite(subflow.transfer.demandBps())) {
                demand = sibling ? demand : resources++;
                limitsBps[demand] = subflow.transfer.demandBps();
                used[count++] = demand;
            }
            if (Double.isFinite(subflow.windowBps())) {
                limitsBps[resources] = subflow.windowBps();
                used[count++] = resources++;
            }
            uses[i] = Arrays.copyOf(used, count);
        }
        return Arrays.copyOf(limitsBps, resources);
    }

    /** A coupled connection has the weight of its quickest subflow. */
    private void shareByRoundTrips() {
        double[] best = new double[uses.length];
        for (int i = 0; i < uses.length; i++) {
            Subflow subflow = subflows.get(i);
            double roundTripMs = subflow.idleRoundTripMs() + queuedMs(subflow.forth) + queuedMs(subflow.back);
            best[groups[i]] = Math.max(best[groups[i]], 1 / Math.max(MIN_ROUND_TRIP_MS, roundTripMs));
        }
        double[] weights = Arrays.stream(groups).mapToDouble(group -> best[group]).toArray();
        WaterFilling filling = new WaterFilling(capacityBps, uses, groups, weights);
        ratesBps = filling.rates;
        fillQueues(filling.bottlenecks);
    }

    private double queuedMs(RulePath way) {
        double sumMs = 0;
        for (SimLink channel : way.channels) {
            sumMs += queuesMs[channel.index];
        }
        return sumMs;
    }

    private void fillQueues(int[] bottlenecks) {
        Arrays.fill(held, 0);
        for (int i = 0; i < bottlenecks.length; i++) {
            int at = bottlenecks[i];
            if (at < held.length) {
                roundTripsMs[at] = (roundTripsMs[at] * held[at] + subflows.get(i).idleRoundTripMs()) / ++held[at];
            }
        }
        for (SimLink channel : channels) {
            queuesMs[channel.index] = StandingQueue.meanMs(channel, held[channel.index], roundTripsMs[channel.index]);
        }
    }

    private void makeRoomForAcks() {
        double[] acksBps = new double[queuesMs.length];
        for (int i = 0; i < ratesBps.length; i++) {
            for (SimLink channel : subflows.get(i).back.channels) {
                acksBps[channel.index] += ratesBps[i] * Traffic.ACK_SHARE;
            }
        }
        for (int i = 0; i < acksBps.length; i++) {
            capacityBps[i] -= Math.min(acksBps[i], capacityBps[i] * MAX_ACK_LOAD);
        }
    }
}
