package org.scmptcp.inspect.capture;

import org.scmptcp.engine.sflow.SflowException;

/** A file cannot be read past some point. In a gzipped file, offsets count the unpacked bytes. */
public final class CaptureException extends Exception {
    CaptureException(long offset, String cause) {
        super("at byte " + offset + ": " + cause);
    }

    CaptureException(SflowException cause) {
        super(cause.getMessage(), cause);
    }
}
