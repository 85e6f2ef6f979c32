package org.scmptcp.sim.standin;

import java.nio.ByteBuffer;

/** A meter with one band, which drops what exceeds a rate of packets. */
final class Meter {
    private final int id;
    private final long perS;
    private final long burst;
    private final long sinceUs;
    private double tokens;
    private long filledUs;
    private long packets;
    private long dropped;

    /** Reads a whole meter-mod. */
    Meter(ByteBuffer in, long nowUs) {
        id = in.getInt(12);
        perS = in.getInt(20);
        burst = in.getInt(24) == 0 ? perS : in.getInt(24);
        tokens = burst;
        sinceUs = nowUs;
        filledUs = nowUs;
    }

    boolean admits(long nowUs) {
        tokens = Math.min(burst, tokens + perS * (nowUs - filledUs) / 1e6);
        filledUs = nowUs;
        packets++;
        if (tokens < 1) {
            dropped++;
            return false;
        }
        tokens--;
        return true;
    }

    ByteBuffer statistics(long nowUs) {
        ByteBuffer out = ByteBuffer.allocate(56);
        out.putInt(id).putChar((char) out.capacity()).position(16).putLong(packets).putLong(0);
        return Channel.putAge(out, nowUs - sinceUs).putLong(dropped).putLong(0);
    }
}
