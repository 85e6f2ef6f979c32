package org.scmptcp.engine;

import java.util.Optional;
import org.scmptcp.engine.load.FlowSample;
import org.scmptcp.engine.wire.Conversation;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;

/** Finds, among sFlow's packet samples, the flows that load a link although we do not steer them. */
final class Sampling {
    private final Context context;
    private final FlowTable flows;
    private final Latecomers latecomers;

    Sampling(Context context, FlowTable flows, Latecomers latecomers) {
        this.context = context;
        this.flows = flows;
        this.latecomers = latecomers;
    }

    void add(FlowSample sample) {
        try {
            Frame seen = Frame.parse(sample.header());
            // A flow is known by its VLAN, and not by its MAC addresses.
            Frame frame = context.labelOf(sample.inPort(), seen)
                    .map(label -> seen.readdressed(0, 0, label.vlan())).orElse(seen);
            Optional<Segment> segment = Segment.parse(frame);
            if (segment.isEmpty()) {
                Conversation.of(frame)
                        .ifPresent(flow -> context.load().addForeign(context.nowMs(), sample, flow, false));
            } else if (segment.get().payloadBytes() > 0 && flows.withTuple(segment.get().tuple()).isEmpty()) {
                context.load().addForeign(context.nowMs(), sample, segment.get().tuple(), true);
                sample.inPort().filter(port -> segment.get().isPlainAck() && context.watches(port, segment.get()))
                        .ifPresent(port -> latecomers.sampled(port, segment.get(), sample.representedBytes()));
            }
        } catch (DefectException e) {
            context.count(Counter.UNREADABLE_SAMPLE);
        }
    }
}
