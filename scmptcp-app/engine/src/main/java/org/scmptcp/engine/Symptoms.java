package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.scmptcp.engine.operate.Event;
import org.scmptcp.engine.operate.Notice;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Defect;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** Notes why flows are plain TCP, and which hosts seem to lose their options or to refuse joins. */
final class Symptoms {
    /** The size of each table. */
    static final int LIMIT = 4096;
    /** A host that has not shown a symptom for this long is taken to be cured. */
    static final long MEMORY_MS = 600_000;

    private static final int MAX_NOTICES = 8;
    private static final int MAX_WATCHED_JOINS = 256;
    /** Long enough for ONOS's default polling to measure a join and its siblings. */
    private static final long WATCH_MS = 30_000;
    private static final long SILENT_MS = 2000;

    private final Context context;
    private final Recent<Tuple, PlainCause> plainCauses = new Recent<>(LIMIT);
    /** The addresses and ports of the servers that have accepted MPTCP. */
    private final Recent<Map.Entry<Address, Integer>, Boolean> capableServers = new Recent<>(LIMIT);
    private final Recent<Address, Symptom> stripped = new Recent<>(LIMIT);
    private final Recent<Address, Symptom> refusing = new Recent<>(LIMIT);
    private final Recent<Flow, Flow> watchedJoins = new Recent<>(MAX_WATCHED_JOINS);
    private final Recent<Flow, Reset> resetJoins = new Recent<>(MAX_WATCHED_JOINS);

    Symptoms(Context context) {
        this.context = context;
    }

    /** Looks at the segment that a flow was made from. {@code known} tells whether its connection was on record. */
    void admitted(Flow flow, Segment first, boolean known) {
        Options options = first.options();
        if (flow.connectionId != null) {
            plainCauses.remove(first.tuple().canonical());
            if (flow.join && first.isSyn() && isWanted(flow, options)) {
                watchedJoins.put(context.nowMs(), flow, flow);
            }
        } else if (known) {
            notePlain(flow, PlainCause.SUBFLOW_LIMIT);
        } else if (!first.isSyn()) {
            notePlain(flow, plainCause(first.tuple())
                    .orElse(options.hasMptcp() ? PlainCause.HANDSHAKE_MISSED : PlainCause.NO_OPTION_SEEN));
        } else {
            notePlain(flow, causeOf(options));
            if (flow.plainCause == PlainCause.OPTION_STRIPPED) {
                note(stripped, first.tuple().src(), flow, "a SYN from it had an option blanked out");
            }
        }
    }

    private static PlainCause causeOf(Options syn) {
        return syn.joinToken().isPresent() ? PlainCause.UNKNOWN_TOKEN
                : syn.capable().isPresent() ? PlainCause.CONNECTION_LIMIT
                : syn.defect().equals(Optional.of(Defect.MALFORMED_OPTION)) ? PlainCause.MALFORMED_OPTION
                : syn.hasMptcp() ? PlainCause.UNKNOWN_VERSION
                : syn.hasBlankedOption() ? PlainCause.OPTION_STRIPPED : PlainCause.NOT_OFFERED;
    }

    /** Notes the segment without MPTCP's option that ended a subflow's handshake, and what that would mean. */
    void fellBack(Flow flow, Segment bare, PlainCause usual) {
        PlainCause cause = flow.plainCause != null ? flow.plainCause
                : bare.options().hasBlankedOption() ? PlainCause.OPTION_STRIPPED
                : flow.join ? PlainCause.JOIN_OPTION_MISSING : usual;
        Tuple tuple = flow.ends.tuple();
        notePlain(flow, cause);
        context.journal.ofFlow(Event.Kind.FALLBACK, flow.connectionId, tuple, Words.label(cause),
                () -> tuple + " fell back to TCP. " + cause.explanation);
        if (cause == PlainCause.SYN_ACK_WITHOUT_OPTION) {
            // Most servers that answer so simply have no MPTCP. Only one that had it is a suspect.
            if (capableServers.get(server(tuple)).isPresent()) {
                note(stripped, tuple.dst(), flow, "it has stopped accepting MPTCP at a port where it did");
            }
        } else if (cause != PlainCause.ANSWER_NOT_SEEN && cause != PlainCause.SYN_REPEATED_WITHOUT_OPTION) {
            note(stripped, bare.tuple().src(), flow, "its part of an MPTCP handshake came without the option");
        }
    }

    /** Notes a first subflow whose handshake had its options to the end. */
    void spokeMptcp(Flow flow) {
        if (flow.connectionId == null) {
            return;
        }
        Tuple tuple = flow.ends.tuple();
        flow.plainCause = null;
        capableServers.put(context.nowMs(), server(tuple), true);
        stripped.remove(tuple.src());
        stripped.remove(tuple.dst());
    }

    /**
     * A host that is at its limit of subflows may reset a join at its SYN, or only after the third ACK. But any host
     * resets a join whose connection has just ended, so it counts only once the connection is seen to go on.
     */
    void resetByPeer(Flow flow) {
        if (watchedJoins.get(flow).isPresent() && flow.connectionId != null) {
            watchedJoins.remove(flow);
            resetJoins.put(context.nowMs(), flow, new Reset(context.nowMs(), flow, flow.connectionId));
        }
    }

    /** The same, before the third ACK. */
    void resetUnproven(Claim claim) {
        if (isWanted(claim.flow, claim.syn.options())) {
            resetJoins.put(context.nowMs(), claim.flow, new Reset(context.nowMs(), claim.flow, claim.connectionId()));
        }
    }

    void unanswered(Claim claim) {
        if (isWanted(claim.flow, claim.syn.options())) {
            refused(claim.flow, "it did not answer a join");
        }
    }

    /** A backup is silent by design, and so is a join that we refuse. */
    private static boolean isWanted(Flow join, Options syn) {
        return !syn.isBackup() && (join.control == null || join.control.opens());
    }

    void notePlain(Flow flow, PlainCause cause) {
        flow.plainCause = cause;
        notePlain(flow.ends.tuple(), cause);
    }

    void notePlain(Tuple tuple, PlainCause cause) {
        plainCauses.put(context.nowMs(), tuple.canonical(), cause);
    }

    Optional<PlainCause> plainCause(Tuple tuple) {
        return plainCauses.get(tuple.canonical());
    }

    /** Judges the recent joins, and forgets what is old. It is called about once a second. */
    void review(FlowTable flows, Connections connections) {
        stripped.expire(context.nowMs() - MEMORY_MS);
        refusing.expire(context.nowMs() - MEMORY_MS);
        watchedJoins.expire(context.nowMs() - WATCH_MS);
        resetJoins.expire(context.nowMs() - WATCH_MS);
        for (Reset reset : resetJoins.values()) {
            if (connections.get(reset.connectionId).stream().flatMap(connection -> connection.subflows().stream())
                    .flatMap(sibling -> flows.get(sibling.ends()).stream())
                    .anyMatch(sibling -> sibling.activity.wasBusyAfter(reset.atMs + SILENT_MS))) {
                resetJoins.remove(reset.join);
                refused(reset.join, "it reset a join");
            }
        }
        for (Flow join : watchedJoins.values()) {
            Subflow.State state = connections.subflowOf(join).map(Subflow::state).orElse(Subflow.State.IDLE);
            long bornMs = join.dossier.birth.atMs();
            if (!flows.contains(join) || state == Subflow.State.IDLE || state == Subflow.State.REFUSED) {
                watchedJoins.remove(join);
            } else if (join.activity.dataBps() > 0) {
                watchedJoins.remove(join);
                // A host with a limit takes the first joins of a burst, so only a later one shows a cure.
                refusing.get(join.ends.tuple().dst()).filter(symptom -> symptom.atMs < bornMs)
                        .ifPresent(symptom -> refusing.remove(symptom.host));
            } else if (join.activity.quietMs() >= SILENT_MS && connections.of(join).orElseThrow().subflows().stream()
                    .flatMap(sibling -> flows.get(sibling.ends()).stream()).anyMatch(Symptoms::wantsMore)) {
                refused(join, "a join fell silent at once, while its siblings filled their paths");
            }
        }
    }

    /** A sender with little to send leaves a working join unused too. */
    private static boolean wantsMore(Flow flow) {
        return flow.activity.dataBps() > 0
                && flow.placement.links().stream().anyMatch(link -> link.congestedForMs() >= 0);
    }

    List<Notice> notices() {
        return Stream.concat(
                latest(stripped).map(symptom -> Notice.of("optionsStripped",
                        "The MPTCP options of " + symptom.host + " seem to be stripped: " + symptom + ".",
                        "Let TCP option 30 through its firewall and any middlebox before its switch, and check "
                                + "net.mptcp.enabled there.")),
                latest(refusing).map(symptom -> Notice.of("joinsRefused",
                        symptom.host + " seems to refuse joins: " + symptom + ".",
                        "Raise its limit with `ip mptcp limits set subflows 8`, and check that its firewall lets "
                                + "joins in and that its socket still listens."))).collect(toList());
    }

    private static Stream<Symptom> latest(Recent<Address, Symptom> table) {
        return Lists.reverse(table.values()).stream().limit(MAX_NOTICES);
    }

    private void refused(Flow join, String sign) {
        watchedJoins.remove(join);
        note(refusing, join.ends.tuple().dst(), join, sign);
    }

    private void note(Recent<Address, Symptom> table, Address host, Flow flow, String sign) {
        table.put(context.nowMs(), host, new Symptom(context.nowMs(), host, flow.ends.tuple(), sign));
    }

    private static Map.Entry<Address, Integer> server(Tuple tuple) {
        return Map.entry(tuple.dst(), tuple.dstPort());
    }

    private static final class Reset {
        final long atMs;
        final Flow join;
        /** The join itself loses it at the reset. */
        final String connectionId;

        Reset(long atMs, Flow join, String connectionId) {
            this.atMs = atMs;
            this.join = join;
            this.connectionId = connectionId;
        }
    }

    private static final class Symptom {
        final long atMs;
        final Address host;
        final Tuple tuple;
        final String sign;

        Symptom(long atMs, Address host, Tuple tuple, String sign) {
            this.atMs = atMs;
            this.host = host;
            this.tuple = tuple;
            this.sign = sign;
        }

        @Override
        public String toString() {
            return sign + " (" + tuple + ")";
        }
    }
}
