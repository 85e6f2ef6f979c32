package org.scmptcp.engine;

import java.util.Optional;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.OptionInjector;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.Segment;

/** Follows each flow's handshake: learns the keys, adds the command to the SYN/ACK, and notices a fallback. */
final class Handshakes {
    /** A command that follows its handshake is of use for about as long as the routes that were kept for it. */
    static final long LATE_COMMAND_MS = 5000;

    private final Context context;
    private final Connections connections;
    private final Planner planner;
    private final Pinner pinner;
    private final Taps taps;
    private final Commander commander;

    Handshakes(Context context, Connections connections, Planner planner, Pinner pinner, Taps taps,
            Commander commander) {
        this.context = context;
        this.connections = connections;
        this.planner = planner;
        this.pinner = pinner;
        this.taps = taps;
        this.commander = commander;
    }

    /** Handles the segment that a flow was made from. */
    void begin(Flow flow, Direction direction, Segment segment) {
        if (segment.isSyn()) {
            flow.phase = Flow.Phase.SYN;
            flow.synSeq = segment.seq();
            flow.synPayloadBytes = segment.payloadBytes();
            flow.dossier.addressId = segment.options().addressId();
            segment.options().senderKey()
                    .ifPresent(key -> connections.change(flow, c -> c.clientKey(Optional.of(key))));
            flow.relayed = flow.control != null && !flow.watched
                    && connectionOf(flow).filter(Connection::needsRelay).isPresent();
            if (flow.relayed) {
                context.count(Counter.RELAYED);
            }
            pinner.forward(flow, direction, opening(flow, segment), segment.frame().dstMac());
            commander.offer(flow, direction, segment);
            return;
        }
        if (segment.isSynAck()) {
            flow.phase = Flow.Phase.SYN;
            flow.synSeq = segment.ack() - 1;
        }
        follow(flow, direction, segment);
    }

    void follow(Flow flow, Direction direction, Segment segment) {
        flow.activity.touch(context.nowMs());
        boolean copy = taps.isCopy(flow, direction, segment);
        if (!copy || flow.pin.watch != null) {
            byte[] frame = read(flow, direction, segment);
            if (!copy) {
                pinner.forward(flow, direction, frame, segment.frame().dstMac());
            }
            pinIfOpen(flow);
        }
        if (!segment.isSyn()) {
            commander.offer(flow, direction, segment);
        }
    }

    void pinIfOpen(Flow flow) {
        if (flow.phase == Flow.Phase.OPEN) {
            pinner.installIngress(flow);
        }
    }

    /** Ends the handshake of a join that has just been given its place. It may not have had a flow until now. */
    void proven(Flow flow, Claim claim) {
        boolean unanswered = flow.phase == Flow.Phase.SYN;
        flow.synSeq = claim.syn.seq();
        flow.dossier.addressId = claim.syn.options().addressId();
        if (claim.lackedRoom) {
            connections.change(flow, c -> c.needsRelay(true));
        }
        commander.offer(flow, Direction.FORWARD, claim.syn);
        open(flow, unanswered);
        settle(flow);
    }

    /** An unproven join's is the one that it claims. It is for reading only. */
    private Optional<Connection> connectionOf(Flow flow) {
        return flow.claim == null ? connections.of(flow) : connections.get(flow.claim.connectionId());
    }

    /** Learns what there is to learn from a segment, and returns it as it is to leave. */
    private byte[] read(Flow flow, Direction direction, Segment segment) {
        byte[] frame = segment.frame().bytes();
        if (segment.isReset() && direction == Direction.REVERSE
                && (flow.phase == Flow.Phase.OPEN || belongsToHandshake(flow, direction, segment))) {
            context.symptoms.resetByPeer(flow);
        }
        boolean opening = flow.phase != Flow.Phase.OPEN && flow.resetAtMs == null;
        if (segment.isSyn()) {
            context.count(Counter.REPEATED_SYN);
            if (flow.connectionId != null && !flow.join && !segment.options().hasMptcp()) {
                flow.plainCause = PlainCause.SYN_REPEATED_WITHOUT_OPTION;
            }
            frame = opening(flow, segment);
        } else if (opening && !belongsToHandshake(flow, direction, segment)) {
            context.count(Counter.STRAY_SEGMENT);
        } else if (flow.claim != null) {
            // Only its proof ends its handshake.
            frame = segment.isSynAck() ? answered(flow, segment) : frame;
        } else if (opening && segment.isReset()) {
            context.count(Counter.HANDSHAKE_RESET);
            flow.resetAtMs = context.nowMs();
            if (flow.connectionId != null) {
                context.symptoms.notePlain(flow, PlainCause.RESET);
            }
            ungroup(flow);
        } else if (opening && segment.isSynAck()) {
            frame = answered(flow, segment);
        } else if (opening && direction == Direction.FORWARD) {
            completed(flow, segment);
        }
        return frame;
    }

    /** Anyone can send a segment with the right ports, but only the two ends know the SYN's number. */
    private static boolean belongsToHandshake(Flow flow, Direction direction, Segment segment) {
        if (direction == Direction.REVERSE) {
            return flow.followsSyn(segment.ack());
        }
        return segment.isReset() ? flow.followsSyn(segment.seq()) : !segment.isSynAck();
    }

    /** Returns the SYN as it is to leave. */
    private byte[] opening(Flow flow, Segment syn) {
        return connectionOf(flow).filter(connection -> flow.relayed)
                .flatMap(connection -> OptionInjector.replacePathInfo(syn, flow.control.encode(connection.version())))
                .orElse(syn.frame().bytes());
    }

    /** Returns the SYN/ACK as it is to leave. */
    private byte[] answered(Flow flow, Segment synAck) {
        boolean first = flow.phase == Flow.Phase.SYN;
        flow.phase = Flow.Phase.SYN_ACK;
        Options options = synAck.options();
        if (flow.join ? !options.hasJoin() : options.senderKey().isEmpty()) {
            fallBack(flow, synAck, PlainCause.SYN_ACK_WITHOUT_OPTION);
        } else if (!flow.join) {
            connections.change(flow, c -> c.version(options.capable().orElseThrow()).serverKey(options.senderKey()));
        }
        Optional<Connection> connection = connectionOf(flow);
        if (flow.control == null || flow.relayed || flow.watched || connection.isEmpty()) {
            return synAck.frame().bytes();
        }
        // On a flow's second crossing of the network, the command of the first is there already.
        Optional<byte[]> injected = options.pathControl().isPresent()
                ? Optional.empty() : OptionInjector.inject(synAck, flow.control.encode(connection.get().version()));
        if (injected.isEmpty()) {
            context.count(Counter.NO_OPTION_SPACE);
            if (flow.claim != null) {
                flow.claim.lackedRoom = options.pathControl().isEmpty();
            }
            flow.control = null;
            planner.cancel(flow);
            connections.advance(flow, Subflow.State.REFUSED, Subflow.State.OPENING);
        } else if (first) {
            context.count(flow.control.opens() ? Counter.ASKED_FOR_MORE : Counter.REFUSED);
        }
        return injected.orElse(synAck.frame().bytes());
    }

    /** Handles the third ACK, or the first data if that was lost. It has both keys, whatever was missed before. */
    private void completed(Flow flow, Segment ack) {
        boolean unanswered = flow.phase == Flow.Phase.SYN;
        open(flow, unanswered);
        Options options = ack.options();
        if (!options.hasMptcp()) {
            fallBack(flow, ack, unanswered ? PlainCause.ANSWER_NOT_SEEN : PlainCause.ACK_WITHOUT_OPTION);
        } else if (!flow.join && options.receiverKey().isPresent()) {
            context.symptoms.spokeMptcp(flow);
            connections.change(flow, c -> c.version(options.capable().orElseThrow())
                    .clientKey(options.senderKey()).serverKey(options.receiverKey()));
        }
        settle(flow);
    }

    private void open(Flow flow, boolean unanswered) {
        if (unanswered && !flow.watched) {
            // The SYN/ACK went round us, and so will those of later joins.
            connections.change(flow, c -> c.needsRelay(true));
            if (!flow.relayed) {
                planner.cancel(flow);
            }
        }
        flow.phase = Flow.Phase.OPEN;
        flow.activity.established(context.nowMs());
        flow.dossier.established = true;
    }

    private void settle(Flow flow) {
        connections.advance(flow, Subflow.State.OPENING, Subflow.State.ACTIVE);
        if (flow.watched && flow.control != null) {
            commandLate(flow);
        }
    }

    private void commandLate(Flow flow) {
        if (!flow.control.opens()) {
            connections.advance(flow, Subflow.State.REFUSED, Subflow.State.ACTIVE);
        }
        connections.subflowOf(flow)
                .filter(subflow -> commander.obstacle(connections.of(flow).orElseThrow(), subflow).isEmpty())
                .ifPresent(subflow ->
                        commander.urge(flow.connectionId, subflow, flow.control, Optional.empty(), LATE_COMMAND_MS));
    }

    private void fallBack(Flow flow, Segment bare, PlainCause cause) {
        if (flow.connectionId != null) {
            context.count(Counter.FALLBACK);
            context.symptoms.fellBack(flow, bare, cause);
            ungroup(flow);
        }
    }

    private void ungroup(Flow flow) {
        planner.cancel(flow);
        connections.forget(flow);
    }
}
