package org.scmptcp.inspect.capture;

import java.nio.ByteBuffer;
import org.scmptcp.engine.wire.Frame;

/** An IP packet of a capture, in the one framing that the engine reads. */
public final class IpPacket {
    private static final int ETHERNET_BYTES = 14;
    private static final int IPV6_HEADER_BYTES = 40;

    public final long number;
    public final long timeUs;
    public final LinkHeader link;
    /** An untagged Ethernet frame whose addresses are zero. It may be shorter than its IP header says. */
    public final byte[] frame;

    IpPacket(Captured packet, int start, boolean ipv6, LinkHeader link) {
        number = packet.number;
        timeUs = packet.timeUs;
        this.link = link;
        int length = packet.bytes.length - start;
        frame = new byte[ETHERNET_BYTES + length];
        ByteBuffer out = ByteBuffer.wrap(frame).position(ETHERNET_BYTES - 2)
                .putChar((char) (ipv6 ? Frame.IPV6 : Frame.IPV4)).put(packet.bytes, start, length);

        // A segment that the card is still to split can have the length 0.
        int lengthAt = ETHERNET_BYTES + (ipv6 ? 4 : 2);
        if (lengthAt + 2 <= frame.length && out.getChar(lengthAt) == 0) {
            long real = length + packet.missingBytes - (ipv6 ? IPV6_HEADER_BYTES : 0);
            out.putChar(lengthAt, (char) Math.max(0, Math.min(real, Character.MAX_VALUE)));
        }
    }
}
