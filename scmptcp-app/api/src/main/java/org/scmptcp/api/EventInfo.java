package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.Optional;

/** One entry of the event log. */
@AutoValue
public abstract class EventInfo {
    /** How much an event matters, least first. */
    public enum Severity {
        /** The comings and goings of connections. */
        ROUTINE,
        INFO,
        WARNING
    }

    /** Grows by one with each event, from 1 at each start of the application. */
    public abstract long number();

    /** Since 1970. */
    public abstract long timeMs();

    public abstract ScmptcpEvent.Type kind();

    public abstract Severity severity();

    public abstract Optional<String> connectionId();

    /** The subflow or plain flow that it is about. */
    public abstract Optional<FlowId> flow();

    /** The {@link LinkInfo#id} of the link that it is about, or a drained switch's id. */
    public abstract Optional<String> link();

    /**
     * One word for programs. For a move: a policy's name, {@code operator}, {@code repair}, {@code drain},
     * {@code handover}, {@code pin}, {@code class}, or {@code undone} if its rules failed.
     */
    public abstract Optional<String> cause();

    /** A sentence for people. */
    public abstract String message();

    public static Builder builder() {
        return new AutoValue_EventInfo.Builder();
    }

    /** Builds one. What is optional starts empty. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder number(long number);

        public abstract Builder timeMs(long timeMs);

        public abstract Builder kind(ScmptcpEvent.Type kind);

        public abstract Builder severity(Severity severity);

        public abstract Builder connectionId(Optional<String> connectionId);

        public abstract Builder flow(Optional<FlowId> flow);

        public abstract Builder link(Optional<String> link);

        public abstract Builder cause(Optional<String> cause);

        public abstract Builder message(String message);

        public abstract EventInfo build();
    }
}
