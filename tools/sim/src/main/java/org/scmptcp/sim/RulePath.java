package org.scmptcp.sim;

import java.util.ArrayList;
import java.util.List;
import org.scmptcp.engine.decision.UdpCopies;
import org.scmptcp.engine.wire.Tuple;

/** How far the rules take one direction of a flow without the controller. */
final class RulePath {
    final List<SimLink> channels = new ArrayList<>();
    final List<String> switches = new ArrayList<>();
    boolean arrives;
    /** Tells whether a plain rule or a flood takes it somewhere. */
    boolean loose;

    /** The entry or tap by which it enters the network, or null. */
    private final Tables.Entry first;
    private final Switch edge;
    private final Tuple tuple;
    private final TrackedFlow watch;

    RulePath(SimPort access, Tables.Entry first, Tuple tuple, TrackedFlow watch) {
        channels.add(access.in);
        edge = access.owner;
        this.first = first;
        this.tuple = tuple;
        this.watch = watch;
    }

    /** From host to host, with empty queues. */
    double delayMs() {
        double delayMs = 0;
        for (SimLink channel : channels) {
            delayMs += channel.delayMs;
        }
        return delayMs;
    }

    /** The time that a frame would now spend in queues. */
    double queueMs() {
        return channels.stream().mapToDouble(channel -> channel.queue.ms()).sum();
    }

    /** A switch forwards a frame only once it has all of it. The time on the narrowest link is in the flow's rate. */
    double forwardingMs(double frameBytes) {
        double secondsPerBit = channels.stream().mapToDouble(channel -> 1 / channel.capacityBps).sum();
        return frameBytes * 8e3 * (secondsPerBit - 1 / narrowestBps());
    }

    double narrowestBps() {
        return channels.stream().mapToDouble(channel -> channel.capacityBps).min().orElseThrow();
    }

    /** What one more subflow may expect. */
    double offerBps() {
        return channels.stream().mapToDouble(SimLink::offerBps).min().orElseThrow();
    }

    /** Tells whether the controller would get a copy of the next data or acknowledgement, meters aside. */
    boolean isCopied() {
        return first != null ? first.copies()
                : (tuple.isUdp() ? UdpCopies.include(tuple) : watch.wantsNext(edge)) && edge.watches(tuple);
    }

    /** Sets the rate at which its entry's counter moves. */
    void count(double bps) {
        if (first != null && first.matched != null) {
            first.matched.setBps(bps);
        }
    }
}
