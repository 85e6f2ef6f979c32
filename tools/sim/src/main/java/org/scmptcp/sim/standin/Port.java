package org.scmptcp.sim.standin;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** A switch's port, which leads to another's or to an antenna. */
final class Port {
    private static final int LINK_DOWN = 1;
    private static final int LIVE = 4;
    private static final int COPPER = 1 << 11;
    private static final int MODIFIED = 2;

    final Datapath owner;
    final int number;
    final Tally received = new Tally();
    final Tally sent = new Tally();
    Port peer;
    Antenna antenna;
    long delayUs;
    private final double mbps;
    private boolean up;

    Port(Datapath owner, int number, double mbps) {
        this.owner = owner;
        this.number = number;
        this.mbps = mbps;
    }

    boolean isUp() {
        return up;
    }

    void setUp(boolean carrier) {
        if (up != carrier) {
            up = carrier;
            owner.channel.announce(Channel.PORT_STATUS,
                    ByteBuffer.allocate(72).put((byte) MODIFIED).position(8).put(description().array()));
        }
    }

    ByteBuffer description() {
        ByteBuffer out = ByteBuffer.allocate(64).putInt(number).putInt(0);
        Packet.putMac(out, 0x06L << 40 | (long) owner.id << Character.SIZE | number).position(16);
        out.put(("s" + owner.id + "p" + number).getBytes(StandardCharsets.US_ASCII)).position(36);
        int kbps = (int) Math.round(mbps * 1000);
        return out.putInt(up ? LIVE : LINK_DOWN).putInt(COPPER).position(56).putInt(kbps).putInt(kbps);
    }

    ByteBuffer statistics(long nowUs) {
        ByteBuffer out = ByteBuffer.allocate(112).putInt(number).putInt(0);
        out.putLong(received.frames(nowUs)).putLong(sent.frames(nowUs));
        out.putLong(received.bytes(nowUs)).putLong(sent.bytes(nowUs));
        return Channel.putAge(out.position(104), nowUs);
    }
}
