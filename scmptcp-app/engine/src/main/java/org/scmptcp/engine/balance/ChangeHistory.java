package org.scmptcp.engine.balance;

import com.google.common.primitives.Longs;
import java.util.Optional;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.util.BoundedTable;

/**
 * What the rebalancer and the {@link SubflowOpener} remember of the connections and plain flows that they have lately
 * changed.
 */
final class ChangeHistory {
    private static final int LIMIT = 65_536;
    /** For a record whose connection is no longer seen, and at most for a host's refusal. */
    private static final long KEEP_MS = 600_000;
    /** A join may just have been lost. Each further time that one does not stay, the wait is twice as long. */
    private static final long FIRST_REFUSAL_MS = 30_000;
    private static final double HALF_LIFE_MS = 15_000;

    private final Environment env;
    private final BoundedTable<Object, Record> records;

    ChangeHistory(Environment env) {
        this.env = env;
        records = env.table(LIMIT, KEEP_MS);
    }

    Record of(Object key) {
        Optional<Record> known = records.get(key);
        known.ifPresent(record -> records.put(key, record));
        return known.orElseGet(() -> new Record(key));
    }

    /** One connection's or flow's. */
    final class Record {
        final Object key;
        /** What it had in flight before subflows were last added to fill its path, or 0. */
        double widenedFromBits;
        private double changes;
        private long changedAtMs = Long.MIN_VALUE / 2;
        private int expectedSubflows;
        private int maxSubflows;
        private long refusalMs;
        private long refusedUntilMs = Long.MIN_VALUE;

        private Record(Object key) {
            this.key = key;
        }

        /** Notes a change, after which so many subflows should carry data. */
        void changed(int subflows) {
            changes = fadedChanges() + 1;
            changedAtMs = env.nowMs();
            expectedSubflows = subflows;
            records.put(key, this);
        }

        long sinceChangeMs() {
            return env.nowMs() - changedAtMs;
        }

        /** The lately made changes, each counting less as it ages. */
        int recentChanges() {
            return (int) fadedChanges();
        }

        /** The most subflows worth asking for, given how many carry data now that the last change is over. */
        int maxSubflows(int subflows) {
            // One that was asked for and did not stay was turned down, usually by the server's own limit.
            if (subflows < expectedSubflows) {
                maxSubflows = subflows;
                refusalMs = Longs.constrainToRange(2 * refusalMs, FIRST_REFUSAL_MS, KEEP_MS);
                refusedUntilMs = env.nowMs() + refusalMs;
            }
            expectedSubflows = 0;
            return env.nowMs() < refusedUntilMs ? maxSubflows : Connection.MAX_SUBFLOWS;
        }

        private double fadedChanges() {
            return changes * Math.pow(0.5, sinceChangeMs() / HALF_LIFE_MS);
        }
    }
}
