package org.scmptcp.engine.handshake;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.PlainCauses;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Defect;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/**
 * Notes what a handshake shows of its hosts, and warns of those that seem to lose their options or to refuse joins.
 * These are inferences from one side of the wire: an option that is removed without a trace before the first switch
 * looks like a client without MPTCP.
 */
public final class HostSymptoms {
    /** The size of each table of hosts. */
    static final int LIMIT = 4096;
    /** A host that has not shown a symptom for this long is taken to be cured. */
    static final long MEMORY_MS = 600_000;

    private static final int MAX_WARNINGS = 8;
    private static final int MAX_WATCHED_JOINS = 256;
    /** Long enough for ONOS's default polling to measure a join and its siblings. */
    private static final long WATCH_MS = 30_000;
    /** What a sibling sends sooner after a join has failed does not show that the connection goes on. */
    private static final long IN_FLIGHT_MS = 2000;
    private static final long REVIEW_MS = 1000;

    private final Environment env;
    private final FlowTable flows;
    private final Connections connections;
    private final PlainCauses plainCauses;
    /** The addresses and ports of the servers that have accepted MPTCP. */
    private final BoundedTable<Map.Entry<Address, Integer>, Boolean> capableServers;
    private final BoundedTable<Address, Symptom> stripped;
    private final BoundedTable<Address, Symptom> refusing;
    private final BoundedTable<Flow, Flow> watchedJoins;
    private final BoundedTable<Tuple, FailedJoin> failedJoins;

    public HostSymptoms(Environment env, FlowTable flows, Connections connections, PlainCauses plainCauses) {
        this.env = env;
        this.flows = flows;
        this.connections = connections;
        this.plainCauses = plainCauses;
        capableServers = env.table(LIMIT);
        stripped = env.table(LIMIT, MEMORY_MS);
        refusing = env.table(LIMIT, MEMORY_MS);
        watchedJoins = env.table(MAX_WATCHED_JOINS, WATCH_MS);
        failedJoins = env.table(MAX_WATCHED_JOINS, WATCH_MS);
        env.every(REVIEW_MS, this::judgeJoins);
    }

    /** Notes why a SYN's flow is plain TCP, for good or until its handshake shows otherwise. */
    void opened(Segment syn) {
        PlainCause cause = causeOf(syn.options());
        plainCauses.put(syn.tuple(), cause);
        if (cause == PlainCause.OPTION_STRIPPED) {
            note(stripped, syn.tuple().src(), syn.tuple(), "a SYN from it had an option blanked out");
        }
    }

    private static PlainCause causeOf(Options syn) {
        return syn.joinToken().isPresent() ? PlainCause.JOIN_UNPROVEN
                : syn.capable().isPresent() ? PlainCause.HANDSHAKE_INCOMPLETE
                : syn.defect().equals(Optional.of(Defect.MALFORMED_OPTION)) ? PlainCause.MALFORMED_OPTION
                : syn.hasMptcp() ? PlainCause.UNKNOWN_VERSION
                : syn.hasBlankedOption() ? PlainCause.OPTION_STRIPPED : PlainCause.NOT_OFFERED;
    }

    /** Notes the segment without MPTCP's option that ended a handshake. */
    void fellBack(Handshake handshake, Segment bare, PlainCause cause) {
        Tuple tuple = handshake.ends.tuple();
        plainCauses.put(tuple, cause);
        env.events().ofFlow(Type.FALLBACK, handshake.guess, tuple, Words.label(cause),
                () -> tuple + " fell back to TCP. " + cause.explanation);
        if (cause == PlainCause.SYN_ACK_WITHOUT_OPTION) {
            // Most servers that answer so simply have no MPTCP. Only one that had it is a suspect.
            if (capableServers.contains(server(tuple))) {
                note(stripped, tuple.dst(), tuple, "it has stopped accepting MPTCP at a port where it did");
            }
        } else if (cause != PlainCause.ANSWER_NOT_SEEN && cause != PlainCause.SYN_REPEATED_WITHOUT_OPTION) {
            note(stripped, bare.tuple().src(), tuple, "its part of an MPTCP handshake came without the option");
        }
    }

    /** Notes a handshake that had its options to the end. */
    void spokeMptcp(Handshake handshake) {
        Tuple tuple = handshake.ends.tuple();
        if (!handshake.isJoin()) {
            capableServers.put(server(tuple), true);
            stripped.remove(tuple.src());
            stripped.remove(tuple.dst());
        }
    }

    /** Takes a new join that should carry data. */
    void watch(Flow join) {
        watchedJoins.put(join, join);
    }

    /**
     * A host that is at its limit of subflows may reset a join at its SYN, or only after the third ACK. But any host
     * resets a join whose connection has just ended, so it counts only once the connection is seen to go on.
     */
    void resetByPeer(Flow flow) {
        if (watchedJoins.contains(flow) && flow.connectionId() != null) {
            watchedJoins.remove(flow);
            joinReset(flow.ends.tuple(), flow.connectionId());
        }
    }

    /** The same, before the third ACK. */
    void joinReset(Tuple join, String connectionId) {
        failedJoins.put(join, new FailedJoin(env.nowMs(), join, connectionId, true));
    }

    /**
     * Silence may as well come from a switch's rule or a broken way. So it counts only once a subflow between the same
     * addresses is seen to work.
     */
    void unanswered(Tuple join, String connectionId) {
        failedJoins.put(join, new FailedJoin(env.nowMs(), join, connectionId, false));
    }

    private void judgeJoins() {
        failedJoins.values().forEach(this::judge);
        watchedJoins.values().forEach(this::judge);
    }

    private void judge(FailedJoin failed) {
        if (subflows(failed.connectionId).filter(sibling -> failed.wasReset || vouchesFor(sibling, failed.join))
                .anyMatch(sibling -> sibling.activity.wasBusyAfter(failed.atMs + IN_FLIGHT_MS))) {
            failedJoins.remove(failed.join);
            refused(failed.join, failed.wasReset ? "it reset a join" : "it did not answer a join");
        }
    }

    /** A join that is silent shows nothing: a host that refuses one resets it, and a sender may leave one unused. */
    private void judge(Flow join) {
        long bornMs = join.history().firstSeenMs;
        if (!flows.contains(join) || connections.subflowOf(join).filter(Subflow::isLive).isEmpty()) {
            watchedJoins.remove(join);
        } else if (join.activity.dataBps() > 0) {
            watchedJoins.remove(join);
            // A host with a limit takes the first joins of a burst, so only a later one shows a cure.
            refusing.get(join.ends.tuple().dst()).filter(symptom -> symptom.atMs < bornMs)
                    .ifPresent(symptom -> refusing.remove(symptom.host));
        }
    }

    private Stream<Flow> subflows(String connectionId) {
        return connections.get(connectionId).stream().flatMap(connection -> connection.subflows().stream())
                .flatMap(subflow -> flows.get(subflow.ends()).stream());
    }

    /** Tells whether a subflow shows that packets pass both ways between a join's addresses. */
    private boolean vouchesFor(Flow sibling, Tuple join) {
        return sibling.activity.isWorking(env.nowMs())
                && Stream.of(sibling.ends.tuple(), sibling.ends.tuple().reversed())
                        .anyMatch(tuple -> tuple.src().equals(join.src()) && tuple.dst().equals(join.dst()));
    }

    public List<Warning> warnings() {
        return Stream.concat(
                latest(stripped).map(symptom -> WarningKind.OPTIONS_STRIPPED.warning(
                        "The MPTCP options of " + symptom.host + " seem to be stripped: " + symptom + ".")),
                latest(refusing).map(symptom -> WarningKind.JOINS_REFUSED.warning(
                        symptom.host + " seems to refuse joins: " + symptom + "."))).collect(toList());
    }

    private static Stream<Symptom> latest(BoundedTable<Address, Symptom> table) {
        return Lists.reverse(table.values()).stream().limit(MAX_WARNINGS);
    }

    private void refused(Tuple join, String sign) {
        note(refusing, join.dst(), join, sign);
    }

    private void note(BoundedTable<Address, Symptom> table, Address host, Tuple tuple, String sign) {
        table.put(host, new Symptom(env.nowMs(), host, tuple, sign));
    }

    private static Map.Entry<Address, Integer> server(Tuple tuple) {
        return Map.entry(tuple.dst(), tuple.dstPort());
    }

    private static final class FailedJoin {
        final long atMs;
        final Tuple join;
        final String connectionId;
        final boolean wasReset;

        FailedJoin(long atMs, Tuple join, String connectionId, boolean wasReset) {
            this.atMs = atMs;
            this.join = join;
            this.connectionId = connectionId;
            this.wasReset = wasReset;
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
