package org.scmptcp.rest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.scmptcp.api.Json;

/** An answer other than success, in the shape of the service's own refusals. */
final class HttpError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The field {@code error}, and its status code. */
    enum Kind {
        BAD_INPUT(400), UNAUTHORIZED(401), FORBIDDEN(403), NOT_FOUND(404), METHOD_NOT_ALLOWED(405), CONFLICT(409),
        TOO_LARGE(413), UNSUPPORTED_MEDIA_TYPE(415), INTERNAL(500), UNAVAILABLE(503);

        final int status;

        Kind(int status) {
            this.status = status;
        }

        HttpError of(String field, String message) {
            return new HttpError(this, field, message);
        }
    }

    final Kind kind;
    /** Null if nothing in the request is at fault. */
    final String field;

    private HttpError(Kind kind, String field, String message) {
        super(message, null, false, false);
        this.kind = kind;
        this.field = field;
    }

    static HttpError badInput(String field, String message) {
        return Kind.BAD_INPUT.of(field, message);
    }

    ObjectNode json() {
        return Resource.object().put("error", Json.name(kind)).put("field", field).put("message", getMessage());
    }
}
