package org.scmptcp.inspect.capture;

/** One packet of a capture, as it stands in the file. */
final class Captured {
    /** The packet's position in the file, from 1, as Wireshark shows it. */
    final long number;
    /** Since 1970, in microseconds. */
    final long timeUs;
    final int interfaceId;
    final int linkType;
    final byte[] bytes;
    /** How many of the packet's bytes the snap length left out. */
    final long missingBytes;

    Captured(long number, long timeUs, int interfaceId, int linkType, byte[] bytes, long wireBytes) {
        this.number = number;
        this.timeUs = timeUs;
        this.interfaceId = interfaceId;
        this.linkType = linkType;
        this.bytes = bytes;
        missingBytes = Math.max(0, wireBytes - bytes.length);
    }
}
