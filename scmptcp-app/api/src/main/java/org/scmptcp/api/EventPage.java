package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;

/** Events, oldest first. */
@AutoValue
public abstract class EventPage {
    public abstract List<EventInfo> events();

    /** What to pass as {@link EventQuery#after} to read on. */
    public abstract long next();

    /** Tells whether the limit left out later events that match. */
    public abstract boolean more();

    /** Tells whether events after the number that was asked for, and of the severity, have left the log. */
    public abstract boolean missed();

    public static EventPage of(List<EventInfo> events, long next, boolean more, boolean missed) {
        return new AutoValue_EventPage(List.copyOf(events), next, more, missed);
    }
}
