package org.scmptcp.sim;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.Objects;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.UdpCopies;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** One way of UDP that keeps its rate whatever is lost. Unless it is steerable, it goes to a port that never is. */
final class UdpFlow {
    /** So that its access links are neither a limit nor a bottleneck in the engine's eyes. */
    private static final double ACCESS_HEADROOM = 1.25;
    /** Each round settles one more overloaded link of a chain. Links that feed each other only come near. */
    private static final int MAX_ROUNDS = 100;
    private static final int SRC_PORT = 50_000;
    private static final int QUIC_PORT = 443;

    final Job.Udp plan;
    final ByteCounter delivered;
    final Tuple tuple;
    /** The fraction of a copy that its switch has yet to make. */
    double copiesDue;

    private final Nic from;
    private final Nic to;
    private RulePath way;

    UdpFlow(Timeline time, Network network, Job.Udp plan) {
        this.plan = plan;
        delivered = new ByteCounter(time);
        Rates access = new Rates(plan.mbps * ACCESS_HEADROOM, null);
        from = network.attach(plan.sender, access, segment -> { });
        to = network.attach(plan.receiver, access, segment -> { });
        tuple = Tuple.of(Tuple.UDP, Frame.UNTAGGED, from.address, SRC_PORT, to.address,
                plan.steerable ? Objects.requireNonNullElse(plan.port, QUIC_PORT) : UdpCopies.SFLOW_PORT);
    }

    /** Follows the rules anew, and tells whether that changes its links. */
    boolean retrace(Pipeline pipeline) {
        RulePath before = way;
        if (before != null) {
            before.count(0);
        }
        way = pipeline.trace(from, to, tuple);
        way.count(plan.mbps * 1e6);
        return before == null || !before.channels.equals(way.channels);
    }

    void stop() {
        way.count(0);
        delivered.setBps(0);
    }

    boolean isCopied() {
        return way.isCopied();
    }

    Switch edge() {
        return from.simPort.owner;
    }

    double packetsPerS() {
        return plan.mbps * 1e6 / Byte.SIZE / SimLink.FRAME_BYTES;
    }

    /** One of its packets, as its first switch sends it to the controller. */
    Packet copy() {
        ByteBuffer out = Segments.ip(Ends.of(tuple, from.mac, to.mac), plan.dscp, SimLink.FRAME_BYTES);
        int length = out.remaining();
        out.putChar((char) tuple.srcPort()).putChar((char) tuple.dstPort()).putChar((char) length);
        return Packet.copy(from.simPort.port, out.array());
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
