package org.scmptcp.engine;

import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.JoinProof.Verdict;
import org.scmptcp.engine.wire.Key;
import org.scmptcp.engine.wire.Segment;

/**
 * Keeps a join out of its connection until its third ACK has the right HMAC. A token crosses the network in clear, so
 * until then the join is only a {@link Claim}.
 *
 * <p>A claim usually gets its route and its transit rules at the SYN, as any flow does. One for which there is no room,
 * or whose route would take something from another flow, or which is slow, takes the plain route instead. It is routed
 * at its proof, so forged joins can cost an honest one the command in its SYN/ACK, but not its place.
 */
final class Joins {
    /** How long a claim is remembered after {@code handshakeTimeoutMs}. TCP repeats itself after 1, 3 and 7 s. */
    static final long LATE_PROOF_MS = 10_000;
    /** A flow that sends so much has finished its handshake unseen, and must not go on passing the controller. */
    static final int MAX_SEGMENTS = 64;
    /** A join's SYN has no data, so only padding makes it longer. */
    private static final int MAX_SYN_BYTES = 512;
    private static final long SWEEP_MS = 100;

    private final Context context;
    private final Claims claims;
    private final FlowTable flows;
    private final Connections connections;
    private final Admission admission;
    private final Handshakes handshakes;
    private final Lifecycle lifecycle;
    private final Corrections corrections;
    private final PlainForwarder plain;
    private long nextSweepMs = Long.MIN_VALUE;

    Joins(Context context, FlowTable flows, Connections connections, Admission admission, Handshakes handshakes,
            Lifecycle lifecycle, Corrections corrections, PlainForwarder plain) {
        this.context = context;
        claims = context.claims;
        this.flows = flows;
        this.connections = connections;
        this.admission = admission;
        this.handshakes = handshakes;
        this.lifecycle = lifecycle;
        this.corrections = corrections;
        this.plain = plain;
    }

    /** Handles a new join's SYN. The candidates are the connections with its token, the likeliest first. */
    void begin(Port inPort, Segment syn, List<Membership> candidates) {
        Claim claim = new Claim(syn, inPort, candidates.get(0), context.nowMs());
        if (syn.frame().bytes().length <= MAX_SYN_BYTES) {
            claims.displacedBy(claim).ifPresent(old -> drop(old, Counter.JOIN_LIMIT, PlainCause.JOIN_LIMIT));
            claims.add(claim);
            if (mayRoute(claim, candidates)) {
                admission.admit(claim, claim.guess).ifPresent(flow -> claims.setFlow(claim, flow));
            }
        } else {
            context.count(Counter.JOIN_UNPROVEN);
        }
        if (claim.flow != null) {
            handshakes.begin(claim.flow, Direction.FORWARD, syn);
        } else {
            context.symptoms.notePlain(claim.tuple(), claim.doubt());
            plain.forward(inPort, syn.frame());
        }
    }

    /** It must be clear whose join it is, and its ports must not be those of a flow, a record or a pin. */
    private boolean mayRoute(Claim claim, List<Membership> candidates) {
        Connection guess = claim.guess.connection;
        // A connection that crosses the network twice is on record twice.
        boolean clear = candidates.stream().allMatch(other -> other.connection.clientKey().equals(guess.clientKey())
                && other.connection.serverKey().equals(guess.serverKey()));
        if (!clear || earlierFlow(claim).isPresent() || connections.holding(claim.syn, claim.inPort).isPresent()
                || context.pins.get(claim.tuple()).isPresent()) {
            return false;
        }
        boolean room = claims.hasRoomToRoute(claim.connectionId());
        if (!room) {
            context.count(Counter.JOIN_DEFERRED);
        }
        return room;
    }

    private Optional<Flow> earlierFlow(Claim claim) {
        return flows.withTuple(claim.tuple()).stream().filter(flow -> flow.ends
                .directionOf(claim.syn, claim.source, context.destination(claim.syn.frame()), flow.route).isPresent())
                .findFirst();
    }

    /** Shows a segment to the claims that it may belong to, and tells whether it has been forwarded. */
    boolean follow(Port inPort, Segment segment) {
        boolean takesPlainRoute = false;
        for (Claim claim : claims.withTuple(segment.tuple())) {
            // Replies may come by any gateway, but a SYN from elsewhere is another crossing of the network.
            boolean matches = claim.matches(segment)
                    && (!segment.isSyn() || segment.frame().dstMac() == claim.syn.frame().dstMac());
            if (matches && Ends.of(segment).equals(claim.guess.ends) && !claim.isRouted()) {
                claim.source = inPort;
            }
            if (claim.flow != null && ++claim.segments > MAX_SEGMENTS) {
                unroute(claim);
            }
            takesPlainRoute |= matches && read(claim, segment);
        }
        // Another crossing of the same handshake may have a flow, which must see it.
        takesPlainRoute = takesPlainRoute
                && flows.withTuple(segment.tuple()).stream().noneMatch(flow -> owns(flow, inPort, segment));
        if (takesPlainRoute) {
            plain.forward(inPort, segment.frame());
        }
        return takesPlainRoute;
    }

    private boolean owns(Flow flow, Port inPort, Segment segment) {
        return flow.join && flow.synSeq != null
                && flow.ends.directionOf(segment, inPort, context.destination(segment.frame()), flow.route)
                        .filter(direction -> direction == Direction.REVERSE ? flow.followsSyn(segment.ack())
                                : flow.followsSyn(segment.seq() + (segment.isSyn() ? 1 : 0))).isPresent();
    }

    /** Tells whether the segment is to take the plain route, and make no flow. */
    private boolean read(Claim claim, Segment segment) {
        if (segment.isReset()) {
            if (claim.flow != null && !segment.tuple().equals(claim.tuple())) {
                context.symptoms.resetUnproven(claim);
            }
            drop(claim, Counter.HANDSHAKE_RESET, PlainCause.RESET);
            return true;
        }
        if (!segment.isSyn() && !segment.options().hasJoin()) {
            if (segment.isSynAck() || !segment.options().hasMptcp() && !claim.proof.hasAck()) {
                fallBack(claim, segment);
            }
            return false;
        }
        if (segment.isSynAck()) {
            claim.proof.addAnswer(segment.options());
        } else if (!segment.isSyn()) {
            claim.proof.addAck(segment.options());
        }
        if (!segment.isSyn() && judge(claim)) {
            return false;
        }
        return !claim.isRouted();
    }

    /** Lets the HMACs choose among the connections with the claim's token, and tells whether it has joined one. */
    private boolean judge(Claim claim) {
        List<Membership> candidates = connections.joinedBy(claim.syn);
        boolean open = false;
        for (Membership member : candidates) {
            Verdict verdict = verdict(claim, member);
            if (verdict == Verdict.PROVEN) {
                return accept(claim, member);
            }
            open |= verdict == Verdict.OPEN;
        }
        if (candidates.isEmpty()) {
            drop(claim, Counter.UNKNOWN_TOKEN, PlainCause.UNKNOWN_TOKEN);
        } else if (!open) {
            drop(claim, Counter.JOIN_HMAC_WRONG, PlainCause.JOIN_HMAC_WRONG);
        } else if (claim.flow == null) {
            context.symptoms.notePlain(claim.tuple(), claim.doubt());
        }
        return false;
    }

    private static Verdict verdict(Claim claim, Membership member) {
        Optional<Key> client = member.connection.clientKey();
        Optional<Key> server = member.connection.serverKey();
        return client.isEmpty() || server.isEmpty() ? Verdict.OPEN : claim.proof.judge(member.connection.version(),
                (member.openedByServer ? server : client).get(), (member.openedByServer ? client : server).get());
    }

    private boolean accept(Claim claim, Membership member) {
        if (!context.isSendersPort(claim.source, claim.syn.frame())) {
            return false;
        }
        claim.proven = true;
        Optional<Flow> flow;
        if (claim.isRouted() && member.connection.id().equals(claim.connectionId()) && member.hasRoom()) {
            flow = Optional.of(claim.flow);
            admission.confirm(claim, member);
            corrections.consider(claim);
        } else {
            unroute(claim);
            earlierFlow(claim).ifPresent(old -> {
                if (old.connectionId != null) {
                    context.count(Counter.PORT_REUSED);
                }
                lifecycle.end(old);
            });
            flow = admission.admit(claim, member);
        }
        // Without a route the third ACK does not arrive either, and the claim waits for its repeat.
        flow.ifPresent(joined -> {
            claims.remove(claim);
            handshakes.proven(joined, claim);
        });
        return flow.isPresent();
    }

    /** What follows makes a plain flow, with the cause that is noted here. */
    private void fallBack(Claim claim, Segment bare) {
        Flow flow = claim.flow;
        drop(claim, Counter.FALLBACK, PlainCause.JOIN_OPTION_MISSING);
        if (flow != null) {
            context.symptoms.fellBack(flow, bare, PlainCause.JOIN_OPTION_MISSING);
        }
    }

    private void drop(Claim claim, Counter counter, PlainCause cause) {
        unroute(claim);
        claims.remove(claim);
        context.count(counter);
        context.symptoms.notePlain(claim.tuple(), cause);
    }

    /** Takes a claim's route and rules away. It may still be proved. */
    private void unroute(Claim claim) {
        if (claim.flow != null) {
            corrections.vacated(claim.flow.route);
            if (claim.isRouted()) {
                lifecycle.end(claim.flow);
            }
            claims.setFlow(claim, null);
            context.symptoms.notePlain(claim.tuple(), claim.doubt());
        }
    }

    /** Times count from the SYN, so no segment prolongs a claim. */
    void tick() {
        if (context.nowMs() < nextSweepMs) {
            return;
        }
        nextSweepMs = context.nowMs() + SWEEP_MS;
        long dueMs = context.nowMs() - context.setting(Settings.HANDSHAKE_TIMEOUT_MS);
        for (Claim claim : claims.routed()) {
            Flow flow = claim.flow;
            if (!claim.isRouted()) {
                unroute(claim);
            } else if (claim.sinceMs <= dueMs) {
                context.count(Counter.HANDSHAKE_TIMEOUT);
                if (!claim.proof.hasAnswer() && !claim.proof.hasAck()) {
                    context.symptoms.unanswered(claim);
                }
                unroute(claim);
            } else if (claim.doubt() == PlainCause.JOIN_KEYS_UNKNOWN && judge(claim)) {
                flows.get(flow.ends).ifPresent(handshakes::pinIfOpen);
            }
        }
        for (Optional<Claim> old = claims.oldest(); old.isPresent() && old.get().sinceMs <= dueMs - LATE_PROOF_MS;
                old = claims.oldest()) {
            drop(old.get(), Counter.JOIN_UNPROVEN, old.get().doubt());
        }
        corrections.tick();
    }
}
