package org.scmptcp.inspect;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.engine.store.Connection;

/**
 * Has the engine group the flows, and notes why one is no subflow. The engine records only whole handshakes, and a
 * capture's may never end. So a connection is shown to it at its third ACK or its first join, and a join at its SYN.
 */
final class Grouping {
    /** No TCP repeats a SYN this soon, so what comes sooner is a copy from another interface. */
    private static final long MIN_REPEAT_US = 100_000;

    private final Replay replay;
    private final Findings findings;
    /** By the engine's id. */
    private final Map<String, Story> stories = new HashMap<>();
    /** Those that the engine has yet to be shown, by either token. */
    private final Map<Integer, Story> drafts = new HashMap<>();

    Grouping(int maxFlows, Findings findings) {
        replay = new Replay(maxFlows);
        this.findings = findings;
    }

    /** Handles a flow's first segment. */
    void begin(Trace trace, Sighting seen) {
        if (!seen.hasSynFlag() || seen.options.capable().isEmpty() && !trace.isJoin()) {
            trace.cause = whyUngrouped(seen);
        } else if (trace.isJoin()) {
            join(trace, seen);
        } else {
            new Story(trace, seen).add(trace);
            learn(trace.story, seen);
        }
    }

    private void join(Trace trace, Sighting syn) {
        Optional.ofNullable(drafts.get(trace.joinToken)).ifPresent(story -> record(story, null));
        long overLimit = replay.overLimit();
        Connection connection = replay.open(trace, syn.optionBytes(), null, null).orElse(null);
        if (connection == null) {
            trace.cause = replay.overLimit() > overLimit ? Cause.SUBFLOW_LIMIT : Cause.UNKNOWN_TOKEN;
            return;
        }
        Story story = stories.get(connection.id());
        story.add(trace);
        trace.inEngine = true;
        trace.openedByServer = connection.subflow(Replay.ends(trace)).orElseThrow().openedByServer();
        if (connection.subflows().size() == Connection.MAX_SUBFLOWS) {
            // Unanswered joins never end, and must not keep later ones out.
            story.unfinished.stream().filter(old -> old.inEngine && old != trace && !old.established).findFirst()
                    .ifPresent(this::release);
        }
    }

    private void learn(Story story, Sighting seen) {
        unlist(story);
        story.learn(seen);
        if (story.id == null) {
            story.tokens().forEach(token -> drafts.put(token, story));
        }
    }

    private void unlist(Story story) {
        story.tokens().forEach(token -> drafts.remove(token, story));
    }

    private void record(Story story, byte[] thirdAck) {
        unlist(story);
        replay.open(story.first, story.offer, story.answer, thirdAck).ifPresent(connection -> {
            story.id = connection.id();
            story.first.inEngine = true;
            stories.put(story.id, story);
        });
    }

    private static Cause whyUngrouped(Sighting first) {
        if (!first.segment.isSyn()) {
            return Cause.NO_OPTION_SEEN;
        }
        return first.optionsCut ? Cause.OPTIONS_CUT_OFF
                : !first.options.hasMptcp() ? Cause.NOT_OFFERED
                : first.isMalformed() ? Cause.MALFORMED_OPTION : Cause.UNKNOWN_VERSION;
    }

    /** Handles a later segment, before its trace does. */
    void follow(Trace trace, Sighting seen, Trace.Side sender) {
        if (trace.story == null || trace.judged) {
            return;
        }
        boolean fromOpener = sender == trace.opener;
        if (seen.segment.isReset()) {
            if (!trace.established) {
                drop(trace, trace.isJoin() ? trace.cause : Cause.CONNECTION_RESET);
            }
        } else if (fromOpener && !seen.hasSynFlag()) {
            complete(trace, seen);
        } else if (seen.isInconclusive()) {
            return;
        } else if (!fromOpener && seen.segment.isSynAck()) {
            if (trace.isJoin() ? !seen.options.hasJoin() : seen.options.senderKey().isEmpty()) {
                drop(trace, whyFallenBack(trace, seen));
            } else if (!trace.isJoin()) {
                learn(trace.story, seen);
            }
        } else if (fromOpener && seen.segment.isSyn() && !seen.options.hasMptcp()) {
            trace.suspicion = seen.timeUs - trace.firstTimeUs < MIN_REPEAT_US
                    ? Cause.OPTION_STRIPPED : Cause.SYN_REPEATED_WITHOUT_OPTION;
        }
    }

    /** Handles the third ACK, or the opener's next segment if the capture lacks that. */
    private void complete(Trace trace, Sighting ack) {
        trace.judged = true;
        if (!ack.isInconclusive() && !ack.options.hasMptcp()) {
            drop(trace, whyFallenBack(trace, ack));
        } else if (!trace.isJoin()) {
            learn(trace.story, ack);
            if (trace.story.id == null) {
                record(trace.story, ack.isInconclusive() ? null : ack.optionBytes());
            }
        }
    }

    /** Takes a flow whose handshake has failed out of its connection. */
    private void drop(Trace trace, Cause cause) {
        trace.cause = cause;
        trace.judged = true;
        trace.story.drop(trace);
        release(trace);
    }

    private static Cause whyFallenBack(Trace trace, Sighting seen) {
        if (trace.isJoin()) {
            return Cause.JOIN_OPTION_MISSING;
        } else if (trace.suspicion != null) {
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
        if (trace.inEngine && replay.connectionOf(trace).filter(found -> found.subflows().size() > 1).isPresent()) {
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
            stories.remove(story.id);
            if (!story.subflows.isEmpty()) {
                findings.connection(story);
            }
        }
    }

    private void release(Trace trace) {
        if (trace.inEngine) {
            trace.inEngine = false;
            replay.close(trace);
        } else if (trace.story != null && trace.story.first == trace) {
            unlist(trace.story);
        }
    }
}
