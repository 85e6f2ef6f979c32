package org.scmptcp.api;

import org.onosproject.event.AbstractEvent;
import org.scmptcp.api.EventInfo.Severity;

/** An entry of the event log, as listeners get it. */
public final class ScmptcpEvent extends AbstractEvent<ScmptcpEvent.Type, EventInfo> {
    /** What happened. */
    public enum Type {
        CONNECTION_OPENED(Severity.ROUTINE, "A connection's first subflow got rules."),
        CONNECTION_ENDED(Severity.ROUTINE, "A connection's last subflow ended, or lost its rules since it is idle."),
        SUBFLOW_OPENED(Severity.ROUTINE, "A subflow got rules: at its handshake, or when it resumed."),
        SUBFLOW_ENDED(Severity.ROUTINE, "A subflow ended, or lost its rules since it is idle."),
        MOVED(Severity.INFO, "A subflow or a plain flow was given another path."),
        COMMAND_ISSUED(Severity.INFO, "A host was told to open or close subflows."),
        COMMAND_CONFIRMED(Severity.INFO, "A command's effect was seen."),
        COMMAND_GIVEN_UP(Severity.WARNING, "A command had no effect, and is no longer sent."),
        BOTTLENECK_BEGAN(Severity.INFO, "A link between switches has been a bottleneck for 10 s."),
        BOTTLENECK_ENDED(Severity.INFO, "Such a link has not been a bottleneck for 30 s."),
        LINK_UP(Severity.INFO, "A link between switches came up."),
        LINK_DOWN(Severity.WARNING, "A link between switches went down."),
        LINK_BEGAN(Severity.ROUTINE, "A link between switches came up as the contact plan says."),
        LINK_ENDED(Severity.ROUTINE, "A link between switches ended as the contact plan says."),
        SWITCH_UP(Severity.INFO, "A switch that was down is back."),
        SWITCH_DOWN(Severity.WARNING, "A switch was turned off, or lost its connection to ONOS."),
        FALLBACK(Severity.ROUTINE, "A handshake that began as MPTCP went on as plain TCP."),
        OVERLOAD_BEGAN(Severity.WARNING, "New flows are over a limit, and stay on plain routes."),
        OVERLOAD_ENDED(Severity.INFO, "New flows are within the limits again."),
        SETTINGS_CHANGED(Severity.INFO, "Settings were changed."),
        PINNED(Severity.INFO, "An operator pinned a subflow to a path."),
        UNPINNED(Severity.INFO, "A pin was removed, or expired."),
        DRAIN_BEGAN(Severity.INFO, "An operator drained a link or a switch."),
        DRAIN_FINISHED(Severity.INFO, "All that can leave a drained link or switch has left."),
        RESTORED(Severity.INFO, "An operator ended a drain."),
        HANDOVER_BEGAN(Severity.INFO, "A link of the contact plan is about to end, and its flows are leaving it."),
        HANDOVER_MISSED(Severity.WARNING, "A link of the contact plan ended with flows still on it."),
        PLAN_CHANGED(Severity.INFO, "A contact plan was loaded or removed."),
        PLAN_EXPIRED(Severity.WARNING, "The contact plan's end has passed."),
        CLASSES_CHANGED(Severity.INFO, "The traffic classes were changed."),
        TABLE_FULL(Severity.WARNING, "A switch has no room for the rules of more flows."),
        TABLE_FREED(Severity.INFO, "A switch has room again.");

        private final Severity severity;
        private final String meaning;

        Type(Severity severity, String meaning) {
            this.severity = severity;
            this.meaning = meaning;
        }

        public Severity severity() {
            return severity;
        }

        /** One sentence, for the manual. */
        public String meaning() {
            return meaning;
        }
    }

    public ScmptcpEvent(EventInfo info) {
        super(info.kind(), info, info.timeMs());
    }
}
