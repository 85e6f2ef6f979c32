package org.scmptcp.api;

import java.util.Locale;
import java.util.function.BiFunction;

/** A call that was refused, and so changed nothing. The message gives the cause, and is safe for a terminal. */
public abstract class ScmptcpException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    /** Why a call is refused. */
    public enum Kind {
        BAD_INPUT(BadInput::new), NOT_FOUND(NotFound::new), CONFLICT(Conflict::new), FORBIDDEN(Forbidden::new);

        private final BiFunction<String, String, ScmptcpException> factory;

        Kind(BiFunction<String, String, ScmptcpException> factory) {
            this.factory = factory;
        }

        /** A refusal of this kind, whose message is made as by {@link String#format}. */
        public ScmptcpException of(String field, String format, Object... values) {
            return factory.apply(field, String.format(Locale.ROOT, format, values));
        }

        /** Throws such a refusal if the condition does not hold. */
        public void unless(boolean condition, String field, String format, Object... values) {
            if (!condition) {
                throw of(field, format, values);
            }
        }
    }

    private final Kind kind;
    private final String field;

    private ScmptcpException(Kind kind, String field, String message) {
        super(message);
        this.kind = kind;
        this.field = field;
    }

    public Kind kind() {
        return kind;
    }

    /**
     * What is at fault: {@code connection}, {@code srcPort}, {@code count}, {@code addressId}, {@code path},
     * {@code target}, {@code src}, {@code dst}, {@code flow}, a key of a query or a supposition, a setting's name,
     * {@code plan}, or a plan's entry such as {@code contacts[3].from}.
     */
    public String field() {
        return field;
    }

    /** The input is wrong in itself. HTTP's 400. */
    public static final class BadInput extends ScmptcpException {
        private static final long serialVersionUID = 1L;

        public BadInput(String field, String message) {
            super(Kind.BAD_INPUT, field, message);
        }
    }

    /** The input names something that is not there. HTTP's 404. */
    public static final class NotFound extends ScmptcpException {
        private static final long serialVersionUID = 1L;

        public NotFound(String field, String message) {
            super(Kind.NOT_FOUND, field, message);
        }
    }

    /** The present state forbids it. HTTP's 409. */
    public static final class Conflict extends ScmptcpException {
        private static final long serialVersionUID = 1L;

        public Conflict(String field, String message) {
            super(Kind.CONFLICT, field, message);
        }
    }

    /** The {@link Caller} may not act. HTTP's 403. */
    public static final class Forbidden extends ScmptcpException {
        private static final long serialVersionUID = 1L;

        public Forbidden(String field, String message) {
            super(Kind.FORBIDDEN, field, message);
        }
    }
}
