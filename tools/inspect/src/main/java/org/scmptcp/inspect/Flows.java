package org.scmptcp.inspect;

import static java.util.stream.Collectors.toList;

import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Tuple;

/**
 * Takes each segment to its flow. Nothing here times out, so neither a quiet connection nor a clock that jumps
 * changes the result; only the two tables' sizes are limited.
 */
final class Flows {
    /** An ended flow is kept while this many others end, for its last ACKs and for late joins. */
    static final int MAX_ENDED = 4096;

    private final int maxOpen;
    private final Findings findings;
    private final Grouping grouping;
    /** Takes the packet number of each segment that TCP would not accept. */
    private final LongConsumer skipped;
    /** Both are by canonical tuple. This one has the least recently active flow first. */
    private final Map<Tuple, Trace> open = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<Tuple, Trace> ended = new LinkedHashMap<>();
    private long givenUp;

    Flows(int maxOpen, Findings findings, LongConsumer skipped) {
        this.skipped = skipped;
        this.maxOpen = maxOpen;
        this.findings = findings;
        grouping = new Grouping(maxOpen + MAX_ENDED, findings);
    }

    void add(Sighting seen) {
        Tuple key = seen.segment.tuple().canonical();
        Trace trace = open.get(key);
        if (trace == null) {
            trace = ended.get(key);
        }
        if (trace == null) {
            begin(key, seen);
        } else if (trace.rival != null && (Acceptance.follows(seen, trace.rival) || givesUp(trace, seen))) {
            replace(key, trace);
            add(seen);
        } else if (trace.isRivalledBy(seen)) {
            if (trace.rival == null || trace.rival.segment.seq() != seen.segment.seq()) {
                skip(trace.rival);
                trace.rival = seen;
                trace.outlivedRival = false;
            }
            if (trace.hasEnded()) {
                replace(key, trace);
            }
        } else {
            weigh(trace, seen);
            noticeEnd(key, trace);
        }
    }

    /** Tells whether a handshake's rival has one of its own. Both were then attempts that got no further. */
    private static boolean givesUp(Trace trace, Sighting seen) {
        return trace.isOpening() && !trace.outlivedRival && trace.isRivalledBy(seen)
                && trace.rival.segment.seq() != seen.segment.seq();
    }

    private void replace(Tuple key, Trace trace) {
        Sighting rival = trace.rival;
        trace.rival = null;
        open.remove(key);
        ended.remove(key);
        finish(trace);
        begin(key, rival);
    }

    /** Takes a segment if TCP would. If not, it may be stray, or the first after a gap: the next one tells. */
    private void weigh(Trace trace, Sighting seen) {
        Sighting doubtful = trace.doubtful;
        if (Acceptance.accepts(trace, seen) && !Acceptance.isEarly(trace, seen)) {
            take(trace, seen);
            // A capture may have an acknowledgement just before what it acknowledges.
            settle(trace, earlier -> earlier.isOrdinary() && Acceptance.accepts(trace, earlier));
        } else if (doubtful != null && Acceptance.agree(trace, doubtful, seen)) {
            trace.doubtful = null;
            trace.jumpTo(doubtful.segment);
            take(trace, doubtful);
            take(trace, seen);
        } else if (trace.resetBy == null) {
            if (doubtful != null && !Acceptance.accepts(trace, doubtful)) {
                skip(doubtful);
            }
            trace.doubtful = seen;
        }
    }

    private void settle(Trace trace, Predicate<Sighting> counts) {
        Sighting doubtful = trace.doubtful;
        trace.doubtful = null;
        if (doubtful != null && counts.test(doubtful)) {
            take(trace, doubtful);
        } else {
            skip(doubtful);
        }
    }

    private void skip(Sighting stray) {
        if (stray != null) {
            skipped.accept(stray.number);
        }
    }

    private void take(Trace trace, Sighting seen) {
        trace.outlivedRival |= !seen.segment.isSyn();
        Trace.Side sender = trace.senderOf(seen.segment);
        grouping.follow(trace, seen, sender);
        read(trace, seen, sender);
    }

    private void noticeEnd(Tuple key, Trace trace) {
        if (trace.hasEnded() && open.remove(key) != null) {
            grouping.ended(trace);
            if (ended.size() == MAX_ENDED) {
                finishOldest(ended);
            }
            ended.put(key, trace);
        }
    }

    /** Reports every flow that is left. */
    void finish() {
        open.values().stream().filter(trace -> trace.rival != null && !trace.outlivedRival).collect(toList())
                .forEach(trace -> replace(trace.tuple.canonical(), trace));
        while (!ended.isEmpty() || !open.isEmpty()) {
            finishOldest(ended.isEmpty() ? open : ended);
        }
    }

    /** How many open flows were reported early, to make room. */
    long givenUp() {
        return givenUp;
    }

    private void begin(Tuple key, Sighting first) {
        if (open.size() == maxOpen) {
            givenUp++;
            finishOldest(open);
        }
        Trace trace = new Trace(first);
        open.put(key, trace);
        grouping.begin(trace, first);
        if (trace.pathInfo != null) {
            findings.pathInfo(trace, first);
        }
        read(trace, first, trace.senderOf(first.segment));
        noticeEnd(key, trace);
    }

    private void read(Trace trace, Sighting seen, Trace.Side sender) {
        if (trace.story != null) {
            trace.story.read(seen, trace, sender);
        } else if (!trace.beganWithSyn && trace.cause != Cause.HANDSHAKE_MISSED) {
            trace.cause = seen.options.hasMptcp() ? Cause.HANDSHAKE_MISSED
                    : seen.optionsCut ? Cause.OPTIONS_CUT_OFF : trace.cause;
        }
        trace.add(seen, sender);
        readPathControl(trace, seen, sender);
        readCommand(trace, seen, sender);
    }

    private void readPathControl(Trace trace, Sighting seen, Trace.Side sender) {
        PathControl control = seen.options.pathControl().orElse(null);
        if (control != null && !control.equals(sender.lastPathControl)) {
            sender.lastPathControl = control;
            findings.pathControl(trace, seen, control);
            if (control.opens() && trace.story != null) {
                trace.story.askedForMore = true;
            } else if (!control.opens() && trace.isJoin()) {
                trace.cause = Cause.TOLD_TO_CLOSE;
            }
        }
    }

    private void readCommand(Trace trace, Sighting seen, Trace.Side sender) {
        Command command = seen.options.command().orElse(null);
        if (command == null || Arrays.equals(seen.signals.command, sender.lastCommand)) {
            return;
        }
        sender.lastCommand = seen.signals.command;
        Connection record = trace.story == null ? null : trace.story.record;
        Boolean authentic = null;
        if (record != null && record.clientKey().isPresent() && record.serverKey().isPresent()) {
            authentic = Arrays.equals(seen.signals.command, command.encode(
                    record.version(), record.clientKey().get(), record.serverKey().get(), !trace.isServer(sender)));
            trace.story.askedForMore |= authentic && command.control().opens();
        }
        findings.command(trace, seen, command, authentic);
    }

    private void finishOldest(Map<Tuple, Trace> table) {
        Iterator<Trace> traces = table.values().iterator();
        Trace oldest = traces.next();
        traces.remove();
        finish(oldest);
    }

    private void finish(Trace trace) {
        settle(trace, last -> Acceptance.acceptsLast(trace, last));
        grouping.finish(trace);
        skip(trace.rival);
    }
}
