package org.scmptcp.sim;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.scmptcp.engine.wire.Tuple;

/** The data of all flows, as a fluid that follows the installed rules. */
final class Traffic {
    /** Acknowledgements, as a share of the data's bytes: 66 bytes for two full frames. */
    static final double ACK_SHARE = 0.022;

    /** The share of its packets that a link drops to hold TCP back. */
    private static final double TCP_LOSS = 0.005;
    private static final double FULL = 1 - 1e-9;
    /** TCP takes round trips to follow a change. Sharing anew at each one would cost flows times changes. */
    private static final long MIN_STEP_US = Timeline.ms(100);

    /** A run that measures only costs may lengthen it. */
    long minStepUs = MIN_STEP_US;

    private final Timeline time;
    private final Network network;
    private final Pipeline pipeline;
    private final boolean coupled;
    private final Set<SimConnection> transfers = new LinkedHashSet<>();
    private final Map<Tuple, UdpFlow> udpFlows = new LinkedHashMap<>();
    private final Map<Tuple, Subflow> byTuple = new HashMap<>();
    private boolean waysStale;
    private boolean looseWaysStale;
    private boolean stepPlanned;
    private long nextStepUs = Long.MIN_VALUE;

    Traffic(Timeline time, Network network, Tables tables, boolean coupled) {
        this.time = time;
        this.network = network;
        pipeline = new Pipeline(network, tables);
        this.coupled = coupled;
    }

    void add(SimConnection transfer) {
        transfers.add(transfer);
    }

    void remove(SimConnection transfer) {
        transfers.remove(transfer);
    }

    void add(Subflow subflow) {
        byTuple.put(subflow.tuple.canonical(), subflow);
        subflow.pair().forEach(nic -> nic.subflows.add(subflow));
        subflow.retrace(pipeline);
    }

    void remove(Subflow subflow) {
        subflow.pair().forEach(nic -> nic.subflows.remove(subflow));
        byTuple.remove(subflow.tuple.canonical());
        ratesChanged();
    }

    void add(UdpFlow flow) {
        udpFlows.put(flow.tuple.canonical(), flow);
        flow.retrace(pipeline);
        ratesChanged();
    }

    void remove(UdpFlow flow) {
        udpFlows.remove(flow.tuple.canonical());
        flow.stop();
        ratesChanged();
    }

    /** A live view of those that are sending. */
    Collection<UdpFlow> udpFlows() {
        return udpFlows.values();
    }

    /** A flow's own rules have changed. */
    void rulesChanged(Tuple tuple) {
        Subflow subflow = byTuple.get(tuple.canonical());
        if (subflow != null) {
            retrace(subflow);
        }
        UdpFlow udp = udpFlows.get(tuple.canonical());
        if (udp != null && udp.retrace(pipeline)) {
            ratesChanged();
        }
    }

    void retrace(Subflow subflow) {
        if (subflow.retrace(pipeline)) {
            ratesChanged();
        }
    }

    /** Either half of a roll call has begun at a switch, so the flows that enter there may owe it a segment. */
    void rollCalled(Switch edge) {
        for (SimPort simPort : edge.simPorts) {
            if (simPort.nic != null && simPort.nic.simPort == simPort) {
                simPort.nic.subflows.forEach(Subflow::planSegment);
            }
        }
    }

    /** Something has changed that cannot turn a subflow which its own rules take all the way. */
    void looseWaysChanged() {
        looseWaysStale = true;
        ratesChanged();
    }

    /** Something has changed that may turn any flow. */
    void networkChanged() {
        waysStale = true;
        ratesChanged();
    }

    /** Tells whether the rates are out of date, and the next step may be far off. */
    boolean isSharingDue() {
        return stepPlanned && minStepUs > MIN_STEP_US;
    }

    void ratesChanged() {
        if (!stepPlanned) {
            stepPlanned = true;
            time.at(nextStepUs, this::step);
        }
    }

    private void step() {
        stepPlanned = false;
        nextStepUs = time.nowUs() + minStepUs;
        if (waysStale || looseWaysStale) {
            boolean all = waysStale;
            waysStale = false;
            looseWaysStale = false;
            udpFlows().forEach(flow -> flow.retrace(pipeline));
            transfers.forEach(transfer -> transfer.established().filter(subflow -> all || subflow.isLoose())
                    .forEach(subflow -> subflow.retrace(pipeline)));
        }
        double[] udpBps = UdpFlow.spread(udpFlows(), network.channels.size());
        List<Subflow> working = new ArrayList<>();
        transfers.forEach(transfer -> transfer.established().filter(Subflow::carries).forEach(working::add));
        double[] ratesBps = share(working, udpBps);
        double[] dataBps = new double[udpBps.length];
        double[] acksBps = new double[udpBps.length];
        for (int i = 0; i < ratesBps.length; i++) {
            Subflow subflow = working.get(i);
            subflow.setBps(ratesBps[i]);
            for (SimLink channel : subflow.forth.channels) {
                dataBps[channel.index] += ratesBps[i];
            }
            for (SimLink channel : subflow.back.channels) {
                acksBps[channel.index] += ratesBps[i] * ACK_SHARE;
            }
        }
        for (SimLink channel : network.channels) {
            count(channel, udpBps[channel.index], dataBps[channel.index], acksBps[channel.index]);
        }
    }

    /** The resources are what UDP leaves of the channels, and then one for each demand and each window. */
    private double[] share(List<Subflow> subflows, double[] udpBps) {
        double[] capacityBps = new double[udpBps.length + 2 * subflows.size()];
        for (SimLink channel : network.channels) {
            capacityBps[channel.index] = Math.max(0, channel.capacityBps - udpBps[channel.index]);
        }
        int resources = udpBps.length;
        int[][] uses = new int[subflows.size()][];
        int[] groups = new int[subflows.size()];
        int demand = 0;
        for (int i = 0; i < uses.length; i++) {
            Subflow subflow = subflows.get(i);
            Double demandMbps = subflow.transfer.plan.demandMbps;
            boolean sibling = i > 0 && subflows.get(i - 1).transfer == subflow.transfer;
            groups[i] = coupled && sibling ? groups[i - 1] : i;
            int[] used = new int[subflow.forth.channels.size() + 2];
            int count = 0;
            for (SimLink channel : subflow.forth.channels) {
                used[count++] = channel.index;
            }
            if (demandMbps != null) {
                demand = sibling ? demand : resources++;
                capacityBps[demand] = demandMbps * 1e6;
                used[count++] = demand;
            }
            if (Double.isFinite(subflow.windowBps())) {
                capacityBps[resources] = subflow.windowBps();
                used[count++] = resources++;
            }
            uses[i] = Arrays.copyOf(used, count);
        }
        return WaterFilling.rates(Arrays.copyOf(capacityBps, resources), uses, groups);
    }

    private static void count(SimLink channel, double udpBps, double dataBps, double acksBps) {
        boolean holdsTcpBack = dataBps > 0 && udpBps + dataBps >= channel.capacityBps * FULL;
        channel.sent.setBps(Math.min(channel.capacityBps, udpBps + dataBps + acksBps));
        channel.dropped.setBps(
                holdsTcpBack ? channel.capacityBps * TCP_LOSS : Math.max(0, udpBps - channel.capacityBps));
    }
}
