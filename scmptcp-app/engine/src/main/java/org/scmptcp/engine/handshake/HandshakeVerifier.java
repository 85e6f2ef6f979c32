package org.scmptcp.engine.handshake;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Membership;
import org.scmptcp.engine.flow.PlainCauses;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.JoinProof.Verdict;
import org.scmptcp.engine.wire.Key;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.Segment;

/**
 * Decides what a handshake has come to: a connection, a subflow of one, or plain TCP. A token crosses the network in
 * clear, so a join counts only once its third ACK has the right HMAC.
 */
public final class HandshakeVerifier {
    /** After this long, a first subflow's SYN/ACK is taken to have gone round the switches. */
    public static final long ANSWER_MS = 200;
    /** For what the third ACK's copy may have overtaken: a join's first subflow, or the news of a host or a link. */
    static final long PATIENCE_MS = 2000;
    private static final int MAX_WAITING = 1024;

    private final Environment env;
    private final Network network;
    private final Connections connections;
    private final PlainCauses plainCauses;
    private final HostSymptoms symptoms;
    private final Admission admission;
    private final CloseTracker closes;
    private final HandshakeTable pending;
    /** Those that have a third ACK, and lack something else. */
    private final BoundedTable<Handshake, Handshake> waiting;
    /** False only where a capture is read. */
    private final boolean provesJoins;

    public HandshakeVerifier(Environment env, Network network, Connections connections, PlainCauses plainCauses,
            HostSymptoms symptoms, Admission admission, CloseTracker closes, HandshakeTable pending,
            boolean provesJoins) {
        this.env = env;
        this.network = network;
        this.connections = connections;
        this.plainCauses = plainCauses;
        this.symptoms = symptoms;
        this.admission = admission;
        this.closes = closes;
        this.pending = pending;
        this.provesJoins = provesJoins;
        waiting = env.table(MAX_WAITING);
        env.everyTick(this::retryWaiting);
    }

    /** Looks at a handshake that has gained a segment. */
    void consider(Handshake handshake) {
        settle(handshake);
        if (handshake.ackedAtMs != null && pending.contains(handshake)) {
            waiting.put(handshake, handshake);
        }
    }

    private void retryWaiting() {
        for (Handshake handshake : waiting.values()) {
            if (pending.contains(handshake)) {
                settle(handshake);
            }
            if (!pending.contains(handshake) || !isPatient(handshake)) {
                waiting.remove(handshake);
            }
        }
    }

    private boolean isPatient(Handshake handshake) {
        return handshake.ackedAtMs == null || env.nowMs() - handshake.ackedAtMs < PATIENCE_MS;
    }

    private void settle(Handshake handshake) {
        Optional<Segment> ack = handshake.thirdAck(
                !provesJoins || handshake.ackedAtMs != null && env.nowMs() - handshake.ackedAtMs >= ANSWER_MS);
        if (ack.isPresent() && !handshake.offersMptcp()) {
            pending.remove(handshake);
            closes.supersede(handshake);
        } else if (ack.isPresent() && !ack.get().options().hasMptcp()) {
            fallBack(handshake, ack.get(),
                    handshake.isAnswered() ? PlainCause.ACK_WITHOUT_OPTION : PlainCause.ANSWER_NOT_SEEN);
        } else if (handshake.isJoin()) {
            judge(handshake, ack);
        } else {
            ack.ifPresent(found -> complete(handshake, found, () -> connections.start(
                    handshake.syn, handshake.sinceMs, handshake.answerBefore(found).map(Segment::options), found)));
        }
    }

    /** Lets the HMACs choose among the connections with the join's token. */
    private void judge(Handshake join, Optional<Segment> ack) {
        ack.map(Segment::options).filter(Options::hasJoin).ifPresent(join.proof::addAck);
        List<Membership> candidates = connections.joinedBy(join.syn);
        boolean open = false;
        for (Membership member : candidates) {
            Verdict verdict = provesJoins ? verdict(join, member) : ack.isPresent() ? Verdict.PROVEN : Verdict.OPEN;
            if (verdict == Verdict.PROVEN) {
                ack.ifPresent(found -> complete(join, found, () -> connections.makeRoomIn(member)));
                return;
            }
            open |= verdict == Verdict.OPEN;
        }
        if (open) {
            plainCauses.put(join.ends.tuple(), !join.proof.hasAck() ? PlainCause.JOIN_UNPROVEN
                    : join.proof.hasAnswer() ? PlainCause.JOIN_KEYS_UNKNOWN : PlainCause.JOIN_ANSWER_NOT_SEEN);
        } else if (!candidates.isEmpty()) {
            drop(join, Counter.JOIN_HMAC_WRONG, PlainCause.JOIN_HMAC_WRONG);
        } else if (isPatient(join) && (provesJoins || ack.isEmpty())) {
            plainCauses.put(join.ends.tuple(), PlainCause.UNKNOWN_TOKEN);
        } else {
            drop(join, Counter.UNKNOWN_TOKEN, PlainCause.UNKNOWN_TOKEN);
        }
    }

    private static Verdict verdict(Handshake join, Membership member) {
        Optional<Key> client = member.connection.clientKey();
        Optional<Key> server = member.connection.serverKey();
        return client.isEmpty() || server.isEmpty() ? Verdict.OPEN : join.proof.judge(member.connection.version(),
                (member.openedByServer ? server : client).get(), (member.openedByServer ? client : server).get());
    }

    /** The place in a connection is asked for last, since making room for it may cost another subflow its record. */
    private void complete(Handshake handshake, Segment ack, Supplier<Optional<Membership>> place) {
        Optional<Route> plain = network.destination(handshake.syn.frame())
                .or(() -> Optional.ofNullable(handshake.reply).map(reply -> reply.inPort))
                .flatMap(target -> network.plainRoute(handshake.source, handshake.syn.frame(), target));
        if (plain.isEmpty()) {
            if (!isPatient(handshake)) {
                drop(handshake, Counter.NO_ROUTE, PlainCause.NO_ROUTE);
            }
            return;
        }
        pending.remove(handshake);
        closes.supersede(handshake);
        Optional<Membership> member = place.get();
        if (member.isEmpty()) {
            plainCauses.put(handshake.ends.tuple(),
                    handshake.isJoin() ? PlainCause.SUBFLOW_LIMIT : PlainCause.CONNECTION_LIMIT);
            return;
        }
        symptoms.spokeMptcp(handshake);
        admission.open(handshake, ack, member.get(), plain.get());
        handshake.closings.forEach(closing -> closes.follow(closing.inPort, closing.segment));
    }

    /** Ends a handshake at the segment that came without MPTCP's option, which would usually mean the given cause. */
    void fallBack(Handshake handshake, Segment bare, PlainCause usual) {
        pending.remove(handshake);
        env.count(Counter.FALLBACK);
        symptoms.fellBack(handshake, bare,
                handshake.repeatedWithoutOption ? PlainCause.SYN_REPEATED_WITHOUT_OPTION
                        : bare.options().hasBlankedOption() ? PlainCause.OPTION_STRIPPED
                        : handshake.isJoin() ? PlainCause.JOIN_OPTION_MISSING : usual);
    }

    private void drop(Handshake handshake, Counter counter, PlainCause cause) {
        pending.remove(handshake);
        env.count(counter);
        plainCauses.put(handshake.ends.tuple(), cause);
    }
}
