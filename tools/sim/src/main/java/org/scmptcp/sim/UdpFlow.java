package org.scmptcp.sim;

import java.util.Arrays;
import java.util.Collection;

/** Background traffic that keeps its rate whatever is lost. */
final class UdpFlow {
    /** So that its access links are neither a limit nor a bottleneck in the engine's eyes. */
    private static final double ACCESS_HEADROOM = 1.25;
    /** Each round settles one more overloaded link of a chain. Links that feed each other only come near. */
    private static final int MAX_ROUNDS = 100;

    final Job.Udp plan;
    final ByteCounter delivered;

    private final Nic from;
    private final Nic to;
    private RulePath way;

    UdpFlow(Timeline time, Network network, Job.Udp plan) {
        this.plan = plan;
        delivered = new ByteCounter(time);
        from = network.attach(plan.sender, plan.mbps * ACCESS_HEADROOM, segment -> { });
        to = network.attach(plan.receiver, plan.mbps * ACCESS_HEADROOM, segment -> { });
    }

    void retrace(Pipeline pipeline) {
        way = pipeline.trace(from, to, null);
    }

    /** Sets what the flows deliver, and returns what they offer to each channel. An overload costs all alike. */
    static double[] spread(Collection<UdpFlow> flows, int channels) {
        double[] offeredBps = new double[channels];
        for (int round = 0; round < MAX_ROUNDS; round++) {
            double[] before = offeredBps;
            offeredBps = new double[channels];
            for (UdpFlow flow : flows) {
                double bps = flow.plan.mbps * 1e6;
                for (SimLink channel : flow.way.channels) {
                    offeredBps[channel.index] += bps;
                    bps *= Math.min(1, channel.capacityBps / before[channel.index]);
                }
                flow.delivered.setBps(flow.way.arrives ? bps : 0);
            }
            if (Arrays.equals(before, offeredBps)) {
                break;
            }
        }
        return offeredBps;
    }
}
