package org.scmptcp.engine.flow;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.engine.load.RateMeter;
import org.scmptcp.engine.topology.Direction;

/** What a flow's counters say: whether it is idle, and which way its data goes. */
public final class Activity {
    /** Less than this is keep-alives, not load. */
    private static final double MIN_DATA_BPS = 4000;
    /** More than the keep-alives and their answers in an idle timeout. The agent sends one every 20 s. */
    private static final int MIN_USE_BYTES = 512;
    /** A direction with less than this share of the other's bytes carries only acknowledgements. */
    private static final double MIN_DATA_SHARE = 0.25;
    /** A flow whose counters stop coming is given up this long after it would have counted as idle. */
    private static final long NO_COUNTERS_GRACE_MS = 300_000;
    /** A completed handshake vouches for a flow for this long, since its counters come later. */
    private static final long VOUCHED_MS = 2000;

    /** Null until there is one. */
    private Reading forward;
    private Reading reverse;
    /** They outlast a move, until the new rules' counters give others. */
    private double lastForwardBps = Double.NaN;
    private double lastReverseBps = Double.NaN;
    private long activeAtMs;
    /** When it last had sent more than keep-alives, and the bytes that it has sent since. */
    private long usedAtMs;
    private int trickledBytes;
    private long busyAfterMs = Long.MIN_VALUE;
    private long vouchedUntilMs = Long.MIN_VALUE;

    Activity(long nowMs) {
        activeAtMs = nowMs;
        usedAtMs = nowMs;
    }

    /** Notes a copy of one of its segments. */
    public void copied(long nowMs, boolean withData) {
        activeAtMs = nowMs;
        usedAtMs = withData ? nowMs : usedAtMs;
    }

    void read(long nowMs, Direction direction, long bytes, long clockMs) {
        forward = forward == null && direction == Direction.FORWARD ? new Reading() : forward;
        reverse = reverse == null && direction == Direction.REVERSE ? new Reading() : reverse;
        Reading reading = reading(direction);
        reading.moved = bytes != reading.bytes;
        if (reading.moved) {
            activeAtMs = nowMs;
            long sent = trickledBytes + Math.abs(bytes - reading.bytes);
            usedAtMs = sent >= MIN_USE_BYTES ? nowMs : usedAtMs;
            trickledBytes = sent >= MIN_USE_BYTES ? 0 : (int) sent;
            busyAfterMs = Math.max(busyAfterMs, reading.atMs);
        }
        reading.bytes = bytes;
        reading.atMs = nowMs;
        reading.hasRate |= reading.read(nowMs, bytes, clockMs);
        if (hasRates()) {
            lastForwardBps = carriesData(Direction.FORWARD) ? bps(Direction.FORWARD) : 0;
            lastReverseBps = carriesData(Direction.REVERSE) ? bps(Direction.REVERSE) : 0;
        }
    }

    /** When a direction's counter was last read, if it has been. */
    Optional<Long> readAtMs(Direction direction) {
        return Optional.ofNullable(reading(direction)).map(reading -> reading.atMs);
    }

    /** New ingress rules have new counters. */
    public void forgetReadings() {
        forward = null;
        reverse = null;
    }

    /** Starts the idle time anew. Rules that are replaced faster than they are polled show no traffic. */
    public void keep(long nowMs) {
        usedAtMs = nowMs;
    }

    /** When it was last known to have sent more than keep-alives. */
    public long usedAtMs() {
        return usedAtMs;
    }

    public long activeAtMs() {
        return activeAtMs;
    }

    /** For how long the counters of both directions have shown no traffic. A skipped poll proves nothing. */
    public long quietMs() {
        return hasReadings() ? Math.min(forward.atMs, reverse.atMs) - activeAtMs : 0;
    }

    /** Whether there surely was traffic after a time. A counter may have moved just after its previous reading. */
    public boolean wasBusyAfter(long timeMs) {
        return busyAfterMs >= timeMs;
    }

    void established(long nowMs) {
        vouchedUntilMs = nowMs + VOUCHED_MS;
    }

    public boolean wasEstablished() {
        return vouchedUntilMs != Long.MIN_VALUE;
    }

    /** A closed flow looks like a quiet one, and a broken one still retransmits. Only traffic both ways is proof. */
    public boolean isWorking(long nowMs) {
        return nowMs < vouchedUntilMs || hasReadings() && forward.moved && reverse.moved;
    }

    public boolean isIdle(long nowMs, long timeoutMs) {
        return hasReadings() && Math.min(forward.atMs, reverse.atMs) - usedAtMs >= timeoutMs
                || nowMs - usedAtMs >= timeoutMs + NO_COUNTERS_GRACE_MS;
    }

    /** The rate of each direction that carries data, once both have been measured. */
    public Optional<Map<Direction, Double>> dataRates() {
        if (!hasRates()) {
            return Optional.empty();
        }
        Map<Direction, Double> rates = new EnumMap<>(Direction.class);
        for (Direction direction : Direction.values()) {
            if (carriesData(direction)) {
                rates.put(direction, bps(direction));
            }
        }
        return Optional.of(rates);
    }

    /** The rate of the busier direction's data, or 0 if there is none or it is not known. */
    public double dataBps() {
        return hasRates() ? Math.max(lastForwardBps, lastReverseBps) : 0;
    }

    /** The last measured rate of one direction's data, or NaN. It is cheap enough to ask of every flow. */
    public double lastDataBps(Direction direction) {
        return direction == Direction.FORWARD ? lastForwardBps : lastReverseBps;
    }

    private boolean hasReadings() {
        return forward != null && reverse != null;
    }

    private boolean hasRates() {
        return hasReadings() && forward.hasRate && reverse.hasRate;
    }

    private Reading reading(Direction direction) {
        return direction == Direction.FORWARD ? forward : reverse;
    }

    private boolean carriesData(Direction direction) {
        return bps(direction) >= Math.max(MIN_DATA_BPS, bps(direction.opposite()) * MIN_DATA_SHARE);
    }

    private double bps(Direction direction) {
        return reading(direction).bps();
    }

    private static final class Reading extends RateMeter {
        long bytes;
        long atMs = Long.MIN_VALUE;
        boolean moved;
        boolean hasRate;
    }
}
