package org.scmptcp.app.cluster;

import com.google.auto.value.AutoValue;
import java.io.IOException;
import org.scmptcp.api.ScmptcpException;

/** An exception on its way to the node that called. A refusal keeps its class and its words, and a fault neither. */
@AutoValue
abstract class RemoteFailure {
    /** The first four are those of {@link ScmptcpException}. */
    enum Kind { BAD_INPUT, NOT_FOUND, CONFLICT, FORBIDDEN, ARGUMENT, STATE, INTERNAL }

    abstract Kind kind();

    abstract String field();

    abstract String message();

    static RemoteFailure of(Throwable thrown) {
        String message = String.valueOf(thrown.getMessage());
        if (thrown instanceof ScmptcpException) {
            ScmptcpException refusal = (ScmptcpException) thrown;
            return new AutoValue_RemoteFailure(Kind.valueOf(refusal.kind().name()), refusal.field(), message);
        } else if (thrown instanceof IllegalArgumentException) {
            return new AutoValue_RemoteFailure(Kind.ARGUMENT, "", message);
        } else if (thrown instanceof IllegalStateException || thrown instanceof IOException) {
            return new AutoValue_RemoteFailure(Kind.STATE, "", message);
        }
        return new AutoValue_RemoteFailure(Kind.INTERNAL, "", thrown.getClass().getName());
    }

    RuntimeException toException() {
        switch (kind()) {
            case ARGUMENT:
                return new IllegalArgumentException(message());
            case STATE:
                return new IllegalStateException(message());
            case INTERNAL:
                return new RuntimeException("the node that was asked failed with " + message() + "; see its log");
            default:
                return ScmptcpException.Kind.valueOf(kind().name()).of(field(), "%s", message());
        }
    }
}
