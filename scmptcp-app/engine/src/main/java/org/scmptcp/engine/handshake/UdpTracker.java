package org.scmptcp.engine.handshake;

import java.util.Optional;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.decision.UdpCopies;
import org.scmptcp.engine.flow.Classifier;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.steering.FlowLifecycle;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.FlowPacket;
import org.scmptcp.engine.wire.Tuple;

/**
 * Finds the UDP flows that are worth rules, among the switches' {@link UdpCopies} and sFlow's samples. Each flow fills
 * a bucket that leaks at {@link #MIN_BPS}, so neither a request and its answer nor an endless trickle gets any.
 */
public final class UdpTracker {
    /** Less than a telephone call, and far more than keep-alives, clocks and name servers. */
    static final double MIN_BPS = 32_000;
    /** A flow must have sent so much beyond that rate, and have been seen so often. One sample may be chance. */
    private static final int MIN_BYTES = 16_000;
    private static final int MIN_SIGHTINGS = 3;

    private static final int MAX_SEEN = 65_536;
    /** A full meter, or sFlow, may show a flow only now and then. */
    static final long MEMORY_MS = 15_000;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Classifier classifier;
    private final Pins pins;
    private final Steering steering;
    private final FlowLifecycle lifecycle;
    private final Admission admission;
    private final CopyWeights weights;
    /** Apart, since each tells of all of a flow's bytes. */
    private final BoundedTable<Tuple, Bucket> byCopies;
    private final BoundedTable<Tuple, Bucket> bySamples;

    public UdpTracker(Environment env, Network network, FlowTable flows, Classifier classifier, Pins pins,
            Steering steering, FlowLifecycle lifecycle, Admission admission) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.classifier = classifier;
        this.pins = pins;
        this.steering = steering;
        this.lifecycle = lifecycle;
        this.admission = admission;
        weights = new CopyWeights(env, network);
        byCopies = env.table(MAX_SEEN, MEMORY_MS);
        bySamples = env.table(MAX_SEEN, MEMORY_MS);
    }

    /** Takes a switch's copy of any packet that is not TCP. */
    void copied(Port inPort, FlowPacket packet) {
        if (maySteer(inPort, packet)) {
            see(byCopies, inPort, packet, weights.add(inPort, packet.frame().bytes().length));
        }
    }

    /** The same for one that sFlow sampled as it came in by a port, and that stands for so many bytes. */
    void sampled(Port inPort, FlowPacket packet, long bytes) {
        if (maySteer(inPort, packet)) {
            see(bySamples, inPort, packet, bytes);
        }
    }

    private boolean maySteer(Port inPort, FlowPacket packet) {
        int port = packet.tuple().dstPort();
        return packet.tuple().isUdp() && network.watches(inPort, packet) && !UdpCopies.UNSTEERED_PORTS.contains(port)
                && env.setting(Settings.SFLOW_ADDRESS).filter(collector -> collector.getPort() == port).isEmpty();
    }

    /** Each direction has its own bucket, so the one that carries the data becomes the flow's forward. */
    private void see(BoundedTable<Tuple, Bucket> buckets, Port inPort, FlowPacket packet, double bytes) {
        Bucket bucket = buckets.renew(packet.tuple(), Bucket::new);
        boolean wanted = isWanted(packet);
        bucket.add(bytes, wanted);
        if (bucket.hasLasted() && (wanted || bucket.isFull())) {
            // Whatever comes of it, the flow must show itself anew. So one that cannot be steered costs little.
            buckets.remove(packet.tuple());
            meet(inPort, packet, bucket.bps());
        }
    }

    /** Tells whether a flow that lasts is to be steered however small it is. */
    private boolean isWanted(FlowPacket packet) {
        return pins.get(packet.tuple()).isPresent() || classifier.of(packet.tuple()).lowDelay();
    }

    private void meet(Port inPort, FlowPacket packet, double bps) {
        Optional<Port> outPort = network.destination(packet.frame());
        Optional<Flow> known = flows.carrying(packet, inPort, outPort);
        if (known.isPresent() && known.get().isEntrance(inPort, packet)) {
            follow(known.get(), packet);
        } else {
            // Its sender has moved.
            known.ifPresent(lifecycle::unsteer);
            outPort.flatMap(target -> network.plainRoute(inPort, packet.frame(), target))
                    .ifPresent(plain -> admission.adoptUdp(packet, plain, bps));
        }
    }

    /** Its rules are not in yet, or this direction's frames have other MAC addresses than was assumed. */
    private void follow(Flow flow, FlowPacket packet) {
        Direction direction = flow.directionOf(packet.tuple());
        if (!Ends.of(packet).equals(flow.frames(direction))) {
            steering.readdress(flow, direction, packet.frame());
        }
    }

    /** What one direction of a flow has sent since it was last below {@link #MIN_BPS}. */
    private final class Bucket {
        private long sinceMs = env.nowMs();
        private long atMs = env.nowMs();
        private double heldBytes;
        private double sentBytes;
        private int sightings;

        /** @param patient whether the flow keeps its age when the bucket has run dry */
        void add(double bytes, boolean patient) {
            heldBytes = Math.max(0, heldBytes - MIN_BPS / Byte.SIZE * (env.nowMs() - atMs) / 1000);
            if (heldBytes == 0 && !patient) {
                sinceMs = env.nowMs();
                sightings = 0;
            }
            // The first packet was sent before the time over which the rate is taken.
            sentBytes = sightings++ == 0 ? 0 : sentBytes + bytes;
            heldBytes += bytes;
            atMs = env.nowMs();
        }

        boolean hasLasted() {
            return atMs - sinceMs >= MidStreamTracker.LASTING_MS;
        }

        boolean isFull() {
            return sightings >= MIN_SIGHTINGS && heldBytes >= MIN_BYTES;
        }

        double bps() {
            return sentBytes * Byte.SIZE * 1000 / (atMs - sinceMs);
        }
    }
}
