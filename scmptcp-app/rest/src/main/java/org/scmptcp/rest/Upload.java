package org.scmptcp.rest;

import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;
import org.scmptcp.api.ScmptcpException;

/** A request's body that the service reads by itself. */
final class Upload {
    private Upload() {
    }

    /** The reader refuses a body that is over the limit. */
    static <T> T read(InputStream stream, long maxBytes, Function<InputStream, T> reader) {
        CountingInputStream body = new CountingInputStream(stream);
        try {
            return reader.apply(body);
        } catch (ScmptcpException e) {
            boolean tooLarge = body.getCount() > maxBytes;
            skip(body, 2 * maxBytes);
            throw tooLarge ? HttpError.Kind.TOO_LARGE.of(e.field(), e.getMessage()) : e;
        }
    }

    /** Most clients read the answer only once they have sent everything, and would see a broken pipe for the cause. */
    private static void skip(InputStream body, long maxBytes) {
        try {
            ByteStreams.exhaust(ByteStreams.limit(body, maxBytes));
        } catch (IOException e) {
            throw HttpError.badInput(Body.FIELD, "the body did not arrive whole");
        }
    }
}
