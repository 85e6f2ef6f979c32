package org.scmptcp.engine;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.JoinProof.Verdict;
import org.scmptcp.engine.wire.Key;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.Segment;

/**
 * Decides what a handshake has come to: a connection, a subflow of one, or plain TCP. A token crosses the network in
 * clear, so a join counts only once its third ACK has the right HMAC.
 */
final class Completions {
    /** After this long, a first subflow's SYN/ACK is taken to have gone round the switches. */
    static final long ANSWER_MS = 200;
    /** For what the third ACK's copy may have overtaken: a join's first subflow, or the news of a host or a link. */
    static final long PATIENCE_MS = 2000;
    private static final int MAX_WAITING = 1024;

    private final Context context;
    private final Connections connections;
    private final Openings openings;
    private final Admission admission;
    private final Endings endings;
    /** Those that have a third ACK, and lack something else. */
    private final Recent<Opening, Opening> waiting = new Recent<>(MAX_WAITING);
    private boolean trusting;

    Completions(Context context, Connections connections, Openings openings, Admission admission, Endings endings) {
        this.context = context;
        this.connections = connections;
        this.openings = openings;
        this.admission = admission;
        this.endings = endings;
    }

    void trustJoins() {
        trusting = true;
    }

    /** Looks at a handshake that has gained a segment. */
    void consider(Opening opening) {
        settle(opening);
        if (opening.ackedAtMs != null && openings.contains(opening)) {
            waiting.put(context.nowMs(), opening, opening);
        }
    }

    void tick() {
        for (Opening opening : waiting.values()) {
            if (openings.contains(opening)) {
                settle(opening);
            }
            if (!openings.contains(opening) || !isPatient(opening)) {
                waiting.remove(opening);
            }
        }
    }

    private boolean isPatient(Opening opening) {
        return opening.ackedAtMs == null || context.nowMs() - opening.ackedAtMs < PATIENCE_MS;
    }

    private void settle(Opening opening) {
        Optional<Segment> ack = opening.thirdAck(
                trusting || opening.ackedAtMs != null && context.nowMs() - opening.ackedAtMs >= ANSWER_MS);
        if (ack.isPresent() && !opening.offersMptcp()) {
            openings.remove(opening);
            endings.supersede(opening);
        } else if (ack.isPresent() && !ack.get().options().hasMptcp()) {
            fallBack(opening, ack.get(),
                    opening.isAnswered() ? PlainCause.ACK_WITHOUT_OPTION : PlainCause.ANSWER_NOT_SEEN);
        } else if (opening.isJoin()) {
            judge(opening, ack);
        } else {
            ack.ifPresent(found -> complete(opening, found, () -> connections.start(opening, found)));
        }
    }

    /** Lets the HMACs choose among the connections with the join's token. */
    private void judge(Opening join, Optional<Segment> ack) {
        ack.map(Segment::options).filter(Options::hasJoin).ifPresent(join.proof::addAck);
        List<Membership> candidates = connections.joinedBy(join.syn);
        boolean open = false;
        for (Membership member : candidates) {
            Verdict verdict = !trusting ? verdict(join, member) : ack.isPresent() ? Verdict.PROVEN : Verdict.OPEN;
            if (verdict == Verdict.PROVEN) {
                ack.ifPresent(found -> complete(join, found, () -> connections.makeRoomIn(member)));
                return;
            }
            open |= verdict == Verdict.OPEN;
        }
        if (open) {
            context.symptoms.notePlain(join.ends.tuple(), !join.proof.hasAck() ? PlainCause.JOIN_UNPROVEN
                    : join.proof.hasAnswer() ? PlainCause.JOIN_KEYS_UNKNOWN : PlainCause.JOIN_ANSWER_NOT_SEEN);
        } else if (!candidates.isEmpty()) {
            drop(join, Counter.JOIN_HMAC_WRONG, PlainCause.JOIN_HMAC_WRONG);
        } else if (isPatient(join) && !(trusting && ack.isPresent())) {
            context.symptoms.notePlain(join.ends.tuple(), PlainCause.UNKNOWN_TOKEN);
        } else {
            drop(join, Counter.UNKNOWN_TOKEN, PlainCause.UNKNOWN_TOKEN);
        }
    }

    private static Verdict verdict(Opening join, Membership member) {
        Optional<Key> client = member.connection.clientKey();
        Optional<Key> server = member.connection.serverKey();
        return client.isEmpty() || server.isEmpty() ? Verdict.OPEN : join.proof.judge(member.connection.version(),
                (member.openedByServer ? server : client).get(), (member.openedByServer ? client : server).get());
    }

    /** The place in a connection is asked for last, since making room for it may cost another subflow its record. */
    private void complete(Opening opening, Segment ack, Supplier<Optional<Membership>> place) {
        Optional<Route> plain = context.destination(opening.syn.frame())
                .or(() -> Optional.ofNullable(opening.reply).map(reply -> reply.inPort))
                .flatMap(target -> context.plainRoute(opening.source, opening.syn.frame(), target));
        if (plain.isEmpty()) {
            if (!isPatient(opening)) {
                drop(opening, Counter.NO_ROUTE, PlainCause.NO_ROUTE);
            }
            return;
        }
        openings.remove(opening);
        endings.supersede(opening);
        Optional<Membership> member = place.get();
        if (member.isEmpty()) {
            context.symptoms.notePlain(opening.ends.tuple(),
                    opening.isJoin() ? PlainCause.SUBFLOW_LIMIT : PlainCause.CONNECTION_LIMIT);
            return;
        }
        context.symptoms.spokeMptcp(opening);
        admission.open(opening, ack, member.get(), plain.get());
        opening.closings.forEach(closing -> endings.follow(closing.inPort, closing.segment));
    }

    /** Ends a handshake at the segment that came without MPTCP's option, which would usually mean the given cause. */
    void fallBack(Opening opening, Segment bare, PlainCause usual) {
        openings.remove(opening);
        context.count(Counter.FALLBACK);
        context.symptoms.fellBack(opening, bare,
                opening.repeatedWithoutOption ? PlainCause.SYN_REPEATED_WITHOUT_OPTION
                        : bare.options().hasBlankedOption() ? PlainCause.OPTION_STRIPPED
                        : opening.isJoin() ? PlainCause.JOIN_OPTION_MISSING : usual);
    }

    private void drop(Opening opening, Counter counter, PlainCause cause) {
        openings.remove(opening);
        context.count(counter);
        context.symptoms.notePlain(opening.ends.tuple(), cause);
    }
}
