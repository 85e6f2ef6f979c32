package org.scmptcp.engine.sflow;

import java.util.List;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.topology.Port;

/**
 * An unbroken run of one port's counter records, as totals since the first, timed on the engine's clock.
 *
 * <p>Counters are totals, so a lost datagram only lengthens a window. Counters, sequence numbers and the uptime may
 * wrap. A reset goes unnoticed, and gives one rate that is too low, only if so many records are lost that the sequence
 * number and every counter have passed their old values.
 */
final class PortHistory {
    /** A record that is overtaken, and later than this, is taken to come from a restarted agent. */
    private static final long MAX_REORDER_MS = 5000;
    /** Less than the above, so that a record which was merely very late does not start a run that continues. */
    private static final long MAX_CLOCK_GAP_MS = 3000;
    private static final long SECOND_MS = 1000;
    private static final long MAX_JITTER_MS = 1000;
    /** An uptime in whole seconds hides a late poll, which is the likelier cause of a longer delay. */
    private static final long MAX_COARSE_JITTER_MS = 250;
    /** The share of the time that the agent's clock may lose: twice what a poor crystal does. */
    private static final double MAX_DRIFT = 200e-6;

    private final Total inOctets = new Total();
    private final Total outOctets = new Total();
    private final Total unicast = new Total();
    private final Total multicast = new Total();
    private final Total broadcast = new Total();
    private final Total discards = new Total();
    private InterfaceCounters last;
    private long uptimeMs;
    private long arrivedAtMs;
    private double readAtMs;

    PortHistory(long nowMs, long agentUptimeMs, InterfaceCounters first) {
        readAtMs = nowMs;
        take(nowMs, agentUptimeMs, first);
    }

    /** Tells whether a record is a duplicate, or was overtaken by a newer one. */
    boolean isStale(long nowMs, long agentUptimeMs, InterfaceCounters counters) {
        long elapsedMs = step32(uptimeMs, agentUptimeMs);
        return step32(last.sequence(), counters.sequence()) <= 0 && elapsedMs <= 0
                && nowMs - arrivedAtMs - elapsedMs <= MAX_REORDER_MS;
    }

    /** Adds a record. Returns false, and is of no more use, if the agent or its counters have started again. */
    boolean extend(long nowMs, long agentUptimeMs, InterfaceCounters counters) {
        long elapsedMs = step32(uptimeMs, agentUptimeMs);
        if (step32(last.sequence(), counters.sequence()) <= 0 || elapsedMs < 0
                || Math.abs(nowMs - arrivedAtMs - elapsedMs) > MAX_CLOCK_GAP_MS) {
            return false;
        }
        readAtMs = estimateReadAtMs(nowMs, elapsedMs);
        return take(nowMs, agentUptimeMs, counters);
    }

    PortReading reading(Port port) {
        return PortReading.of(LinkInfo.Source.SFLOW, port, Math.round(readAtMs),
                last.inOctets() == InterfaceCounters.UNKNOWN ? InterfaceCounters.UNKNOWN : inOctets.sum(),
                last.outOctets() == InterfaceCounters.UNKNOWN ? InterfaceCounters.UNKNOWN : outOctets.sum(),
                unicast.sum() + multicast.sum() + broadcast.sum(), discards.sum()).withClock(uptimeMs);
    }

    /** Follows the agent's clock from the record that came fastest, so that the others' delays drop out. */
    private double estimateReadAtMs(long nowMs, long elapsedMs) {
        double expectedMs = readAtMs + elapsedMs * (1 + MAX_DRIFT);
        boolean coarse = elapsedMs % SECOND_MS == 0;
        if (coarse) {
            // Open vSwitch polls on the second by one clock, and gives whole seconds by another. One may slip.
            expectedMs += Math.round((nowMs - expectedMs) / SECOND_MS) * SECOND_MS;
        }
        boolean tooLate = nowMs - expectedMs > (coarse ? MAX_COARSE_JITTER_MS : MAX_JITTER_MS);
        return tooLate ? nowMs : Math.min(nowMs, expectedMs);
    }

    private boolean take(long nowMs, long agentUptimeMs, InterfaceCounters counters) {
        last = counters;
        uptimeMs = agentUptimeMs;
        arrivedAtMs = nowMs;
        return !List.of(inOctets.advance(counters.inOctets()), outOctets.advance(counters.outOctets()),
                unicast.advance(counters.outUnicastPackets()), multicast.advance(counters.outMulticastPackets()),
                broadcast.advance(counters.outBroadcastPackets()), discards.advance(counters.outDiscards()))
                .contains(false);
    }

    /** The shorter way from one 32-bit value to another. */
    private static long step32(long from, long to) {
        return (int) (to - from);
    }
}
