package org.scmptcp.engine.fake;

import java.util.HashMap;
import java.util.Map;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.wire.Tuple;

/** One switch's connection tracking, which picks the third ACKs and the answers to a roll call. */
final class Tracker {
    /** Open vSwitch forgets a silent connection after this long. */
    private static final long MEMORY_MS = 30_000;

    private final Map<Tuple, Entry> entries = new HashMap<>();
    private long callEndsAtMs = Long.MIN_VALUE;

    void callRoll(long nowMs) {
        callEndsAtMs = nowMs + SwitchSetup.ROLL_CALL_S * 1000L;
    }

    /** Notes a segment from a host that no steered flow's rule took, and tells whether it is copied. */
    boolean copies(long nowMs, Tuple tuple, int flags) {
        Entry entry = entries.compute(tuple.canonical(),
                (key, old) -> old == null || nowMs - old.seenAtMs > MEMORY_MS ? new Entry() : old);
        entry.seenAtMs = nowMs;
        if ((flags & (Frames.FIN | Frames.RST)) != 0) {
            return true;
        }
        Mark before = entry.mark;
        boolean answersOpener = before == Mark.OPENING && !tuple.equals(entry.opener);
        if ((flags & Frames.SYN) == 0) {
            entry.mark = answersOpener ? before : nowMs < callEndsAtMs ? Mark.CALLED : Mark.RESTING;
            return entry.mark != before && before != Mark.ANSWERING;
        }
        if ((flags & Frames.ACK) == 0) {
            entry.mark = Mark.OPENING;
            entry.opener = tuple;
        } else if (!answersOpener) {
            entry.mark = Mark.ANSWERING;
        }
        return true;
    }

    private enum Mark { NONE, OPENING, ANSWERING, RESTING, CALLED }

    private static final class Entry {
        private Mark mark = Mark.NONE;
        private Tuple opener;
        private long seenAtMs;
    }
}
