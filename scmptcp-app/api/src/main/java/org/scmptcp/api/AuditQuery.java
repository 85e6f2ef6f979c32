package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which entries of the audit trail to read. */
@AutoValue
public abstract class AuditQuery {
    public static final int DEFAULT_LIMIT = 100;
    /** As many as the trail holds. */
    public static final int MAX_LIMIT = 3000;
    /** The keys that {@link #parse} takes. */
    public static final List<String> KEYS = List.of("kind", "user", "limit");

    /** Empty means any. */
    public abstract Set<AuditEntry.Kind> kinds();

    public abstract Optional<String> user();

    public abstract int limit();

    public boolean matches(AuditEntry entry) {
        return (kinds().isEmpty() || kinds().contains(entry.kind()))
                && (user().isEmpty() || user().equals(entry.user()));
    }

    /**
     * Reads a query from text. {@code kind} is a list with commas, of names as in {@link Json#name}.
     *
     * @throws ScmptcpException for an unknown key or a bad value
     */
    public static AuditQuery parse(Map<String, String> texts) {
        Inputs inputs = new Inputs(texts, KEYS);
        return new AutoValue_AuditQuery(inputs.constants("kind", AuditEntry.Kind.class), inputs.text("user"),
                inputs.number("limit", 1, MAX_LIMIT).map(Long::intValue).orElse(DEFAULT_LIMIT));
    }
}
