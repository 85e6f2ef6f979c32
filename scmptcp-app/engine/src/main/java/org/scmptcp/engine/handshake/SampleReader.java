package org.scmptcp.engine.handshake;

import java.util.Optional;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Classifier;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.load.FlowSample;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.FlowPacket;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;

/** Finds, among sFlow's packet samples, the flows that load a link although we do not steer them. */
public final class SampleReader {
    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Classifier classifier;
    private final MidStreamTracker midStream;
    private final UdpTracker udp;

    public SampleReader(Environment env, Network network, FlowTable flows, Classifier classifier,
            MidStreamTracker midStream, UdpTracker udp) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.classifier = classifier;
        this.midStream = midStream;
        this.udp = udp;
    }

    public void add(FlowSample sample) {
        try {
            Frame seen = Frame.parse(sample.header());
            // A flow is known by its VLAN, and not by its MAC addresses.
            Frame frame = network.labelOf(sample.inPort(), seen)
                    .map(label -> seen.readdressed(0, 0, label.vlan())).orElse(seen);
            Optional<Segment> segment = Segment.parse(frame);
            Optional<? extends FlowPacket> any = segment.isPresent() ? segment : FlowPacket.other(frame);
            any.ifPresent(packet -> sample.inPort().ifPresent(port -> classifier.saw(port, packet)));
            if (segment.isEmpty()) {
                any.filter(packet -> flows.withTuple(packet.tuple()).isEmpty())
                        .ifPresent(packet -> addOther(sample, packet));
            } else if (segment.get().payloadBytes() > 0 && flows.withTuple(segment.get().tuple()).isEmpty()) {
                network.load().addForeign(env.nowMs(), sample, segment.get().tuple(), true);
                sample.inPort().filter(port -> segment.get().isPlainAck() && network.watches(port, segment.get()))
                        .ifPresent(port -> midStream.sampled(port, segment.get(), sample.representedBytes()));
            }
        } catch (DefectException e) {
            env.count(Counter.UNREADABLE_SAMPLE);
        }
    }

    private void addOther(FlowSample sample, FlowPacket packet) {
        network.load().addForeign(env.nowMs(), sample, packet.tuple(), false);
        sample.inPort().ifPresent(port -> udp.sampled(port, packet, sample.representedBytes()));
    }
}
