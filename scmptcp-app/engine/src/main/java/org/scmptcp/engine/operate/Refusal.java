package org.scmptcp.engine.operate;

import java.util.Locale;

/** An operator's request that cannot be met. Nothing was changed. */
public final class Refusal extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    /** Why a request is refused. */
    public enum Kind {
        BAD_INPUT, NOT_FOUND, CONFLICT;

        public Refusal of(String field, String format, Object... values) {
            return new Refusal(this, field, String.format(Locale.ROOT, format, values));
        }

        public void unless(boolean condition, String field, String format, Object... values) {
            if (!condition) {
                throw of(field, format, values);
            }
        }
    }

    private final Kind kind;
    private final String field;

    private Refusal(Kind kind, String field, String message) {
        super(message);
        this.kind = kind;
        this.field = field;
    }

    public Kind kind() {
        return kind;
    }

    /** The name of the argument that is at fault. */
    public String field() {
        return field;
    }
}
