package org.scmptcp.inspect;

import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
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
    /** Both are by canonical tuple. This one has the least recently active flow first. */
    private final Map<Tuple, Trace> open = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<Tuple, Trace> ended = new LinkedHashMap<>();
    private long givenUp;

    Flows(int maxOpen, Findings findings) {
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
        if (trace != null && trace.isSupersededBy(seen)) {
            open.remove(key);
            ended.remove(key);
            grouping.finish(trace);
            trace = null;
        }
        if (trace == null) {
            trace = begin(key, seen);
        } else if (!grouping.follow(trace, seen, trace.senderOf(seen.segment))) {
            return;
        }
        read(trace, seen, trace.senderOf(seen.segment));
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
        while (!ended.isEmpty() || !open.isEmpty()) {
            finishOldest(ended.isEmpty() ? open : ended);
        }
    }

    /** How many open flows were reported early, to make room. */
    long givenUp() {
        return givenUp;
    }

    private Trace begin(Tuple key, Sighting seen) {
        if (open.size() == maxOpen) {
            givenUp++;
            finishOldest(open);
        }
        Trace trace = new Trace(seen);
        open.put(key, trace);
        grouping.begin(trace, seen);
        if (trace.pathInfo != null) {
            findings.pathInfo(trace, seen);
        }
        return trace;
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
        grouping.finish(oldest);
    }
}
