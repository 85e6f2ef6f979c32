package org.scmptcp.engine.load;

/**
 * Turns readings of a byte counter into a rate.
 *
 * <p>Readings come late and in bunches when the controller stalls, and then their times of arrival would make a rate
 * many times too high. So the time between two is taken from the switch's own clock, where a reading has that.
 */
public class RateMeter {
    /** Stands for the clock of a switch that gives none. */
    public static final long NO_CLOCK = 0;
    /** Over a shorter window, the jitter of the readings' arrival would swamp the rate. */
    private static final long MIN_WINDOW_MS = 400;
    private static final long SECOND_MS = 1000;
    private static final long MAX_JITTER_MS = 250;

    private long bytes = -1;
    private long readAtMs;
    private long clockMs;
    private long windowStartMs;
    private double bps;

    /** Takes a reading that is known to be prompt. */
    public boolean read(long nowMs, long totalBytes) {
        return read(nowMs, totalBytes, NO_CLOCK);
    }

    /**
     * Takes a reading, and tells whether it gave a new rate. A counter or a clock that went back starts a new window.
     *
     * @param newClockMs when the switch read it, from any start, in whole seconds or finer
     */
    public boolean read(long nowMs, long totalBytes, long newClockMs) {
        boolean continues = bytes >= 0 && totalBytes >= bytes && newClockMs >= clockMs;
        long windowMs = windowMs(nowMs - readAtMs, newClockMs - clockMs, newClockMs % SECOND_MS == 0);
        if (continues && windowMs < MIN_WINDOW_MS) {
            return false;
        }
        if (continues) {
            bps = (totalBytes - bytes) * 8000.0 / windowMs;
            windowStartMs = Math.min(readAtMs, nowMs - windowMs);
        }
        bytes = totalBytes;
        readAtMs = nowMs;
        clockMs = newClockMs;
        return continues;
    }

    /** A clock of whole seconds leaves a second's doubt, which is settled for the lower rate. */
    private static long windowMs(long arrivalsMs, long clockStepMs, boolean wholeSeconds) {
        if (clockStepMs == 0) {
            return arrivalsMs;
        }
        if (!wholeSeconds || clockStepMs % SECOND_MS != 0 || arrivalsMs > clockStepMs + SECOND_MS + MAX_JITTER_MS) {
            return clockStepMs;
        }
        // Punctual polls that fall near the clock's tick are now on one side of it, and now on the other.
        boolean slipped = clockStepMs > SECOND_MS && Math.abs(clockStepMs - SECOND_MS - arrivalsMs) <= MAX_JITTER_MS;
        return slipped ? arrivalsMs : Math.max(arrivalsMs, clockStepMs);
    }

    public double bps() {
        return bps;
    }

    /** When the window of the present rate began. */
    public long windowStartMs() {
        return windowStartMs;
    }
}
