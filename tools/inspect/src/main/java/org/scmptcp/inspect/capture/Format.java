package org.scmptcp.inspect.capture;

/** The reader of one file format. */
interface Format {
    /** Twice the largest segment that Linux offloads. */
    int MAX_PACKET_BYTES = 1 << 20;

    /** Reads the next packet and gives it this number. Returns null at the end of the file. */
    Captured next(long number) throws CaptureException;

    /** The number of interfaces that the file has described so far. */
    int interfaces();
}
