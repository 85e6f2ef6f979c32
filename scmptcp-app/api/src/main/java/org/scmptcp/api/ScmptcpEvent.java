package org.scmptcp.api;

import org.onosproject.event.AbstractEvent;

/** An entry of the event log, as listeners get it. */
public final class ScmptcpEvent extends AbstractEvent<ScmptcpEvent.Type, EventInfo> {
    /** What happened. */
    public enum Type {
        CONNECTION_OPENED,
        /** Its last subflow lost its rules. The controller sees no FIN, so it may only be idle. */
        CONNECTION_ENDED,
        SUBFLOW_OPENED,
        SUBFLOW_ENDED,
        /** A subflow or a plain flow was given another path. */
        MOVED,
        COMMAND_ISSUED,
        COMMAND_CONFIRMED,
        COMMAND_GIVEN_UP,
        BOTTLENECK_BEGAN,
        BOTTLENECK_ENDED,
        LINK_UP,
        LINK_DOWN,
        /** A handshake that began as MPTCP went on as plain TCP. */
        FALLBACK,
        OVERLOAD_BEGAN,
        OVERLOAD_ENDED,
        SETTINGS_CHANGED,
        PINNED,
        /** A pin was removed, or expired. */
        UNPINNED,
        DRAIN_BEGAN,
        /** All that can leave has left. */
        DRAIN_FINISHED,
        RESTORED,
        /** A link of the contact plan is about to end, and its flows are leaving it. */
        HANDOVER_BEGAN,
        /** It ended with flows still on it. */
        HANDOVER_MISSED,
        /** A contact plan was loaded or removed. */
        PLAN_CHANGED,
        PLAN_EXPIRED,
        TABLE_FULL,
        TABLE_FREED
    }

    public ScmptcpEvent(EventInfo info) {
        super(info.kind(), info, info.timeMs());
    }
}
