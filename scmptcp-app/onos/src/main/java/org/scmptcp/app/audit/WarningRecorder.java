package org.scmptcp.app.audit;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.scmptcp.api.AuditEntry;
import org.scmptcp.api.EventInfo;
import org.scmptcp.api.EventPage;
import org.scmptcp.api.EventQuery;
import org.scmptcp.api.Json;
import org.scmptcp.api.SettingInfo;
import org.scmptcp.api.Warning;

/** Records what a leader finds amiss during its term. One thread at a time calls it. */
public final class WarningRecorder {
    /** A warning has ended once it has been gone for this long, so one that flickers is recorded once. */
    static final long CALM_MS = 5000;
    /** A text may hold a count that never rests. So the pause before its next change is recorded keeps doubling. */
    static final long FIRST_PAUSE_MS = 1000;
    static final int MAX_EVENTS_AT_ONCE = 10;

    private static final long MAX_PAUSE_MS = 3_600_000;

    private final Auditor auditor;
    /** By kind. */
    private final Map<String, Raised> raised = new HashMap<>();
    private long lastEvent;

    public WarningRecorder(Auditor auditor) {
        this.auditor = auditor;
    }

    /**
     * Records the term's settings, since a restart or a change while nobody led may have altered them. The warnings
     * that the trail has as raised are not new, and end if this term does not have them.
     */
    public void start(List<SettingInfo> settings, long nowMs) {
        for (AuditLine line : auditor.trail.lines()) {
            if (line.entry.kind() == AuditEntry.Kind.WARNING) {
                raised.put(line.entry.name(), new Raised(line.entry.detail(), nowMs, FIRST_PAUSE_MS));
            } else if (line.entry.kind() == AuditEntry.Kind.WARNING_ENDED) {
                raised.remove(line.entry.name());
            }
        }
        String changed = settings.stream().filter(each -> !each.value().equals(each.defaultValue()))
                .map(each -> each.name() + "=" + each.value()).collect(joining(", "));
        auditor.note(AuditEntry.Kind.START, "start",
                "A node began to lead, with " + (changed.isEmpty() ? "the default settings" : changed) + ".");
    }

    /** Takes all the present warnings. */
    public void review(List<Warning> warnings, long nowMs) {
        warnings.stream().collect(groupingBy(Warning::kind, TreeMap::new, mapping(Warning::problem, joining(" "))))
                .forEach((kind, text) -> seen(kind, AuditLine.plain(text), nowMs));
        raised.entrySet().removeIf(each -> {
            boolean ended = nowMs - each.getValue().seenAtMs >= CALM_MS;
            if (ended) {
                auditor.note(AuditEntry.Kind.WARNING_ENDED, each.getKey(), each.getValue().text);
            }
            return ended;
        });
    }

    /** Asks for the events that {@link #take} has not had yet. */
    public EventQuery nextEvents() {
        return EventQuery.builder().after(Optional.of(lastEvent)).severity(EventInfo.Severity.WARNING)
                .limit(EventQuery.MAX_LIMIT).build();
    }

    public void take(EventPage page) {
        lastEvent = page.next();
        List<EventInfo> events = page.events();
        events.stream().limit(MAX_EVENTS_AT_ONCE)
                .forEach(event -> auditor.note(AuditEntry.Kind.EVENT, Json.name(event.kind()), event.message()));
        if (events.size() > MAX_EVENTS_AT_ONCE) {
            auditor.note(AuditEntry.Kind.EVENT, "more",
                    "Such events came too fast, and " + (events.size() - MAX_EVENTS_AT_ONCE) + " more are not listed.");
        }
    }

    private void seen(String kind, String text, long nowMs) {
        Raised known = raised.get(kind);
        if (known == null || !known.text.equals(text) && nowMs - known.recordedAtMs >= known.pauseMs) {
            long pauseMs = known == null ? FIRST_PAUSE_MS : Math.min(2 * known.pauseMs, MAX_PAUSE_MS);
            raised.put(kind, new Raised(text, nowMs, pauseMs));
            auditor.note(AuditEntry.Kind.WARNING, kind, text);
        } else {
            known.seenAtMs = nowMs;
        }
    }

    private static final class Raised {
        final String text;
        final long recordedAtMs;
        final long pauseMs;
        long seenAtMs;

        Raised(String text, long nowMs, long pauseMs) {
            this.text = text;
            this.pauseMs = pauseMs;
            recordedAtMs = nowMs;
            seenAtMs = nowMs;
        }
    }
}
