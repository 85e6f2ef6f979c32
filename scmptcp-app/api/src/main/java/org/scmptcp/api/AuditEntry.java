package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.Optional;

/** One entry of the audit trail. Its texts hold no control characters. */
@AutoValue
public abstract class AuditEntry {
    /** What an entry tells of. */
    public enum Kind {
        /** An order or a change of settings. If it has a {@link #failure}, it may or may not have taken effect. */
        ACTION,
        /** One that was refused, and changed nothing. */
        REFUSAL,
        /** A warning was raised, or its text has changed. */
        WARNING,
        /** The last warning of a kind has gone. */
        WARNING_ENDED,
        /** An event of the severity {@code warning}, such as a link's failure. */
        EVENT,
        /** A node began to lead. */
        START
    }

    /** Since 1970, by the clock of its node. */
    public abstract long timeMs();

    public abstract Kind kind();

    /** The node that took the order, or that led. */
    public abstract String node();

    /** Empty if it is not known, or the entry is no order. */
    public abstract Optional<String> user();

    /** Empty if the entry is no order. */
    public abstract Optional<Caller.FrontEnd> frontEnd();

    /** One word for programs: a method of {@link ScmptcpService}, {@code netcfg}, or a warning's or event's kind. */
    public abstract String name();

    /** An order's arguments, or else a sentence. */
    public abstract String detail();

    /** Why an order was refused or failed. */
    public abstract Optional<String> failure();

    /** All of it but the time and the node, for people. */
    public String message() {
        if (frontEnd().isEmpty()) {
            return kind() == Kind.WARNING_ENDED ? "No longer so: " + detail() : detail();
        }
        return user().orElse("An unknown user") + ", through " + frontEnd().get().words + ": " + name()
                + (detail().isEmpty() ? "" : " " + detail()) + "."
                + failure().map(cause -> (kind() == Kind.REFUSAL ? " Refused: " : " Failed: ") + cause).orElse("");
    }

    public static Builder builder() {
        return new AutoValue_AuditEntry.Builder();
    }

    /** Builds one. What is optional starts empty. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder timeMs(long timeMs);

        public abstract Builder kind(Kind kind);

        public abstract Builder node(String node);

        public abstract Builder user(Optional<String> user);

        public abstract Builder frontEnd(Optional<Caller.FrontEnd> frontEnd);

        public abstract Builder name(String name);

        public abstract Builder detail(String detail);

        public abstract Builder failure(Optional<String> failure);

        public abstract AuditEntry build();
    }
}
