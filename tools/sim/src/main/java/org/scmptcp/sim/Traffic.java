package org.scmptcp.sim;

import java.util.ArrayList;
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
    /** Flows with a size come and go faster. Steps are then as short as this much for each link and hop allows. */
    private static final long STEP_US_PER_ITEM = 5;

    /** A run that measures only costs may lengthen it. */
    long minStepUs = MIN_STEP_US;

    private final Timeline time;
    private final Network network;
    private final Pipeline pipeline;
    private final Job job;
    private final boolean hasSizes;
    private final Set<SimConnection> transfers = new LinkedHashSet<>();
    private final Map<Tuple, UdpFlow> udpFlows = new LinkedHashMap<>();
    private final Map<Tuple, Subflow> byTuple = new HashMap<>();
    private boolean waysStale;
    private boolean looseWaysStale;
    private boolean stepPlanned;
    private long nextStepUs = Long.MIN_VALUE;

    Traffic(Timeline time, Network network, Tables tables, Job job) {
        this.time = time;
        this.network = network;
        pipeline = new Pipeline(network, tables);
        this.job = job;
        hasSizes = job.scenario.connections.stream().anyMatch(plan -> plan.sizeBytes != null);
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
        Sharing sharing = new Sharing(job, network.channels, working, udpBps);
        double[] acksBps = new double[udpBps.length];
        long items = udpBps.length;
        for (int i = 0; i < working.size(); i++) {
            Subflow subflow = working.get(i);
            subflow.setBps(sharing.ratesBps[i]);
            for (SimLink channel : subflow.back.channels) {
                acksBps[channel.index] += subflow.bps() * ACK_SHARE;
            }
            items += subflow.forth.channels.size();
        }
        for (SimLink channel : network.channels) {
            channel.udpBps = udpBps[channel.index];
            channel.queue.follow(sharing.held[channel.index], sharing.roundTripsMs[channel.index]);
            count(channel, acksBps[channel.index], sharing.held[channel.index] > 0);
        }
        nextStepUs = time.nowUs() + (hasSizes ? Math.min(minStepUs, items * STEP_US_PER_ITEM) : minStepUs);
    }

    private static void count(SimLink channel, double acksBps, boolean queues) {
        double udpBps = channel.udpBps;
        double dataBps = channel.tcpBps();
        boolean holdsTcpBack = dataBps > 0 && (queues || udpBps + dataBps >= channel.capacityBps * FULL);
        channel.sent.setBps(Math.min(channel.capacityBps, udpBps + dataBps + acksBps));
        channel.dropped.setBps(
                holdsTcpBack ? channel.capacityBps * TCP_LOSS : Math.max(0, udpBps - channel.capacityBps));
    }
}
