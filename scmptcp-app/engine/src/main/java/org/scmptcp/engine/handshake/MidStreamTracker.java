package org.scmptcp.engine.handshake;

import java.util.Optional;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Classifier;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Membership;
import org.scmptcp.engine.flow.PlainCauses;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.steering.CommandSender;
import org.scmptcp.engine.steering.FlowLifecycle;
import org.scmptcp.engine.steering.Recovery;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/**
 * Deals with what is seen of a flow in mid-stream, at a roll call, by a tap or by sFlow. An idle subflow is steered
 * again at once. Plain TCP is steered only if it lasts or is large, since most of it is over before rules could help.
 */
public final class MidStreamTracker {
    /** A flow that is seen twice, so far apart, lasts. */
    static final long LASTING_MS = 1000;
    /** A flow is large if so many of sFlow's samples stand for so many bytes. One alone may be chance. */
    static final int LARGE_SAMPLES = 3;
    static final long LARGE_BYTES = 1_000_000;
    private static final int MAX_SEEN = 65_536;
    /** Long enough for a few roll calls, whose copies may be lost. */
    private static final long MEMORY_MS = 15_000;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Connections connections;
    private final Classifier classifier;
    private final PlainCauses plainCauses;
    private final Steering steering;
    private final CommandSender commands;
    private final FlowLifecycle lifecycle;
    private final Recovery recovery;
    private final Admission admission;
    private final CloseTracker closes;
    private final BoundedTable<Tuple, Seen> seen;

    public MidStreamTracker(Environment env, Network network, FlowTable flows, Connections connections,
            Classifier classifier, PlainCauses plainCauses, Steering steering, CommandSender commands,
            FlowLifecycle lifecycle, Recovery recovery, Admission admission, CloseTracker closes) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.connections = connections;
        this.classifier = classifier;
        this.plainCauses = plainCauses;
        this.steering = steering;
        this.commands = commands;
        this.lifecycle = lifecycle;
        this.recovery = recovery;
        this.admission = admission;
        this.closes = closes;
        seen = env.table(MAX_SEEN, MEMORY_MS);
    }

    void copied(Port inPort, Segment segment) {
        Optional<Flow> known = flows.carrying(segment, inPort, network.destination(segment.frame()));
        if (known.isPresent() && known.get().isEntrance(inPort, segment)) {
            follow(known.get(), segment);
        } else {
            // Its sender has moved.
            known.ifPresent(lifecycle::unsteer);
            meet(inPort, segment, 0);
        }
    }

    /** Takes a segment that sFlow sampled as it came from a host, and that stands for so many bytes. */
    void sampled(Port inPort, Segment segment, long bytes) {
        // Samples come late, so those of a flow that has begun to close prove nothing.
        if (flows.withTuple(segment.tuple()).isEmpty() && !closes.hasEnded(segment)
                && seen.get(segment.tuple().canonical()).filter(earlier -> earlier.closing).isEmpty()) {
            meet(inPort, segment, bytes);
        }
    }

    /** After a SYN, a FIN or a RST, a flow must show anew that it lasts. One half may stay open for long. */
    void restart(Segment segment) {
        Tuple tuple = segment.tuple().canonical();
        if (segment.isSyn()) {
            seen.remove(tuple);
        } else {
            seen.get(tuple).ifPresent(earlier -> {
                earlier.sinceMs = env.nowMs();
                earlier.closing = true;
            });
        }
    }

    private void follow(Flow flow, Segment segment) {
        Direction direction = flow.directionOf(segment.tuple());
        flow.activity.copied(env.nowMs(), segment.hasData());
        if (!Ends.of(segment).equals(flow.frames(direction))) {
            steering.readdress(flow, direction, segment.frame());
        }
        connections.learnClientKey(flow, segment.options());
        commands.offer(flow, direction, segment);
    }

    private void meet(Port inPort, Segment segment, long sampledBytes) {
        // A route chosen now would go by a network half found, and without regard to its siblings.
        if (recovery.awaits(segment.tuple())) {
            return;
        }
        Optional<Membership> member = connections.holding(segment, inPort).or(() -> closes.revive(inPort, segment));
        if (member.isPresent()) {
            Direction direction =
                    segment.tuple().equals(member.get().ends.tuple()) ? Direction.FORWARD : Direction.REVERSE;
            routeIfUsed(inPort, segment)
                    .ifPresent(route -> admission.resume(member.get(), route.toward(direction), direction, segment));
            return;
        }
        Tuple tuple = segment.tuple().canonical();
        Seen entry = seen.renew(tuple, () -> new Seen(segment));
        entry.bytes += sampledBytes;
        entry.samples += sampledBytes > 0 ? 1 : 0;
        // One that asks for low delay may never be large, and is often just an acknowledgement when it is seen.
        // With MPTCP's options, it may be a subflow whose handshake is still being judged.
        boolean urgent = classifier.of(tuple).lowDelay() && !segment.options().hasMptcp() && !entry.closing
                && !closes.hasEnded(segment);
        if (urgent || env.nowMs() - entry.sinceMs >= LASTING_MS
                || entry.samples >= LARGE_SAMPLES && entry.bytes >= LARGE_BYTES) {
            Direction direction = segment.tuple().equals(entry.first) ? Direction.FORWARD : Direction.REVERSE;
            (urgent ? plainRoute(inPort, segment) : routeIfUsed(inPort, segment)).ifPresent(route ->
                    admission.adopt(Ends.of(segment).toward(direction), route.toward(direction), entry.cause));
        }
    }

    /** The plain route, unless the segment may be a keep-alive, which is worth no rules. */
    private Optional<Route> routeIfUsed(Port inPort, Segment segment) {
        return segment.hasData() ? plainRoute(inPort, segment) : Optional.empty();
    }

    private Optional<Route> plainRoute(Port inPort, Segment segment) {
        return network.destination(segment.frame())
                .flatMap(target -> network.plainRoute(inPort, segment.frame(), target));
    }

    /** What is known of a plain flow. */
    private final class Seen {
        /** That of its first segment here, which is usually the opener's third ACK. */
        final Tuple first;
        final PlainCause cause;
        long sinceMs = env.nowMs();
        long bytes;
        int samples;
        boolean closing;

        Seen(Segment segment) {
            first = segment.tuple();
            cause = plainCauses.get(first).orElse(
                    segment.options().hasMptcp() ? PlainCause.HANDSHAKE_MISSED : PlainCause.NO_OPTION_SEEN);
            plainCauses.put(first, cause);
        }
    }
}
