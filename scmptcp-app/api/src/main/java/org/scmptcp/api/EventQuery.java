package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which events to read. All the filters must hold. */
@AutoValue
public abstract class EventQuery {
    public static final int DEFAULT_LIMIT = 100;
    public static final int MAX_LIMIT = 10_000;
    /** The keys that {@link #parse} takes. */
    public static final List<String> KEYS = List.of("after", "kind", "severity", "connection", "link", "limit");

    /**
     * Reads the first events with a higher number. Without it, the latest are read. A number that the log has not
     * reached is from before a restart, and reads from the start. Numbers jump upwards when the leader changes.
     */
    public abstract Optional<Long> after();

    /** Empty means any. */
    public abstract Set<ScmptcpEvent.Type> kinds();

    /** The least. */
    public abstract EventInfo.Severity severity();

    /** A connection's id, or a token of one that is still on record. */
    public abstract Optional<String> connection();

    /** A link, either way, named as for {@link ScmptcpService#drain}; or a switch, for all its links. */
    public abstract Optional<String> link();

    /** From 1 to {@value #MAX_LIMIT}. */
    public abstract int limit();

    /**
     * Reads a query from text. {@code kind} is a list with commas, of names as in {@link Json#name}.
     *
     * @throws ScmptcpException for an unknown key or a bad value
     */
    public static EventQuery parse(Map<String, String> texts) {
        Inputs inputs = new Inputs(texts, KEYS);
        return builder()
                .after(inputs.number("after", 0, Long.MAX_VALUE))
                .kinds(inputs.constants("kind", ScmptcpEvent.Type.class))
                .severity(inputs.constant("severity", EventInfo.Severity.class).orElse(EventInfo.Severity.ROUTINE))
                .connection(inputs.text("connection"))
                .link(inputs.text("link"))
                .limit(inputs.number("limit", 1, MAX_LIMIT).map(Long::intValue).orElse(DEFAULT_LIMIT))
                .build();
    }

    public abstract Builder toBuilder();

    public static Builder builder() {
        return new AutoValue_EventQuery.Builder().kinds(Set.of()).severity(EventInfo.Severity.ROUTINE)
                .limit(DEFAULT_LIMIT);
    }

    /** Builds one. What is optional starts empty. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder after(Optional<Long> after);

        public abstract Builder kinds(Set<ScmptcpEvent.Type> kinds);

        public abstract Builder severity(EventInfo.Severity severity);

        public abstract Builder connection(Optional<String> connection);

        public abstract Builder link(Optional<String> link);

        public abstract Builder limit(int limit);

        abstract EventQuery autoBuild();

        public EventQuery build() {
            EventQuery query = autoBuild();
            Inputs.checkRange("limit", query.limit(), 1, MAX_LIMIT);
            return query;
        }
    }
}
