package org.scmptcp.inspect;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.Counter;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;

/** Shows the engine the handshakes, as a switch would, and notes what it makes of each flow and why. */
final class Grouping {
    /** No TCP repeats a SYN this soon, so what comes sooner is a copy from another interface. */
    private static final long MIN_REPEAT_US = 100_000;

    private final Replay replay;
    private final Findings findings;
    private final Map<String, Story> stories = new HashMap<>();

    Grouping(int maxFlows, Findings findings) {
        replay = new Replay(maxFlows);
        this.findings = findings;
    }

    /** Handles a flow's first segment. */
    void begin(Trace trace, Sighting seen) {
        if (!seen.hasSynFlag() || seen.options.capable().isEmpty() && !trace.isJoin()) {
            trace.cause = whyUngrouped(seen);
            return;
        }
        Set<Counter> verdicts = replay.show(seen, seen.segment.isSyn());
        trace.inEngine = true;
        Optional<Connection> connection = replay.connectionOf(trace.tuple);
        if (connection.isEmpty()) {
            trace.cause = verdicts.contains(Counter.SUBFLOW_LIMIT) ? Cause.SUBFLOW_LIMIT : Cause.UNKNOWN_TOKEN;
            release(trace);
            return;
        }
        Story story = stories.computeIfAbsent(connection.get().id(), id -> new Story(trace));
        story.record = connection.get();
        story.add(trace);
        trace.story = story;
        trace.openedByServer = story.record.subflow(Replay.ends(trace.tuple)).orElseThrow().openedByServer();
        if (story.record.subflows().size() == Connection.MAX_SUBFLOWS) {
            // Unanswered joins never end, and must not keep later ones out.
            story.unfinished.stream().filter(old -> old.inEngine && old != trace && !old.established).findFirst()
                    .ifPresent(this::release);
        }
    }

    private static Cause whyUngrouped(Sighting first) {
        if (!first.segment.isSyn()) {
            return Cause.NO_OPTION_SEEN;
        }
        return first.optionsCut ? Cause.OPTIONS_CUT_OFF
                : !first.options.hasMptcp() ? Cause.NOT_OFFERED
                : first.isMalformed() ? Cause.MALFORMED_OPTION : Cause.UNKNOWN_VERSION;
    }

    /** Handles a later segment, and tells whether it belongs to the flow. */
    boolean follow(Trace trace, Sighting seen, Trace.Side sender) {
        boolean fromOpener = sender == trace.opener;
        boolean reset = seen.segment.isReset();
        if (!trace.inEngine || trace.judged || trace.established && (reset || !fromOpener && !seen.hasSynFlag())) {
            return true;
        }
        if (!reset && seen.isInconclusive()) {
            trace.judged = fromOpener && !seen.hasSynFlag();
            return true;
        }
        if (seen.segment.isSyn() && fromOpener && !trace.isJoin() && !seen.options.hasMptcp()) {
            trace.suspicion = seen.timeUs - trace.firstTimeUs < MIN_REPEAT_US
                    ? Cause.OPTION_STRIPPED : Cause.SYN_REPEATED_WITHOUT_OPTION;
        }
        Set<Counter> verdicts = replay.show(seen, fromOpener);
        Optional<Connection> connection = replay.connectionOf(trace.tuple);
        if (connection.isPresent()) {
            trace.story.record = connection.get();
            trace.judged = connection.get().subflow(Replay.ends(trace.tuple)).orElseThrow().state()
                    != Subflow.State.OPENING;
        } else {
            if (verdicts.contains(Counter.FALLBACK)) {
                trace.cause = trace.isJoin() ? Cause.JOIN_OPTION_MISSING : whyFallenBack(trace, seen);
            } else if (!trace.isJoin()) {
                trace.cause = Cause.CONNECTION_RESET;
            }
            trace.story.drop(trace);
            release(trace);
        }
        // If only the peer's direction is captured, the engine never sees the handshake end, and finds all data stray.
        return !verdicts.contains(Counter.STRAY_SEGMENT) || !reset && !seen.hasSynFlag() && trace.peer.sentSyn;
    }

    private static Cause whyFallenBack(Trace trace, Sighting seen) {
        if (trace.suspicion != null) {
            return trace.suspicion;
        } else if (seen.isMalformed()) {
            return Cause.MALFORMED_OPTION;
        } else if (seen.options.hasMptcp()) {
            return Cause.UNKNOWN_VERSION;
        } else if (seen.segment.isSynAck()) {
            return trace.story.record.serverKey().isPresent() ? Cause.OPTION_STRIPPED : Cause.SYN_ACK_WITHOUT_OPTION;
        }
        return trace.peer.sentSyn ? Cause.ACK_WITHOUT_OPTION : Cause.ANSWER_NOT_CAPTURED;
    }

    /** Frees a closed subflow's place. The last one stays, since a connection can be joined while it has none. */
    void ended(Trace trace) {
        if (trace.inEngine && replay.connectionOf(trace.tuple).orElseThrow().subflows().size() > 1) {
            release(trace);
        }
    }

    /** Reports a flow of which no more will be read, and its connection if that has no other. */
    void finish(Trace trace) {
        release(trace);
        Story story = trace.story;
        Cause refusal = trace.isJoin() ? trace.refusal() : null;
        if (refusal != null) {
            findings.refusedJoin(trace, refusal);
        } else if (trace.cause != null) {
            findings.ungrouped(trace);
        }
        if (story == null) {
            return;
        }
        if (refusal != null) {
            story.refusals.merge(refusal, 1L, Long::sum);
        } else if (trace.isJoin() && trace.established) {
            story.workingJoins++;
        }
        story.unfinished.remove(trace);
        if (story.unfinished.isEmpty()) {
            stories.remove(story.record.id());
            if (!story.subflows.isEmpty()) {
                findings.connection(story);
            }
        }
    }

    private void release(Trace trace) {
        if (trace.inEngine) {
            trace.inEngine = false;
            replay.end(trace.tuple);
        }
    }
}
