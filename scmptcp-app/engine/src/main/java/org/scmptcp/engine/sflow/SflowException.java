package org.scmptcp.engine.sflow;

/** A datagram is not valid sFlow. Outsiders cause it at will, so it carries no stack trace. */
public final class SflowException extends Exception {
    SflowException(int offset, String cause) {
        super("at byte " + offset + " of the sFlow datagram: " + cause, null, false, false);
    }
}
