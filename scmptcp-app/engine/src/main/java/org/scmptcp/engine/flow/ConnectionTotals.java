package org.scmptcp.engine.flow;

import java.util.HashMap;
import java.util.Map;
import org.scmptcp.engine.topology.Direction;

/** The connections that this node owns, with running totals of those that have rules, so that nobody need count. */
public final class ConnectionTotals {
    /** How many of each one's subflows have rules. */
    private final Map<String, Integer> owned = new HashMap<>();
    private int running;
    private int subflows;
    private long bps;

    int owned() {
        return owned.size();
    }

    void own(String id) {
        owned.putIfAbsent(id, 0);
    }

    void disown(String id) {
        running -= owned.getOrDefault(id, 0) > 0 ? 1 : 0;
        owned.remove(id);
    }

    void entered(Flow subflow) {
        subflows++;
        bps += bps(subflow);
        running += owned.merge(subflow.connectionId(), 1, Integer::sum) == 1 ? 1 : 0;
    }

    void left(Flow subflow) {
        subflows--;
        bps -= bps(subflow);
        if (owned.getOrDefault(subflow.connectionId(), 0) > 0) {
            running -= owned.merge(subflow.connectionId(), -1, Integer::sum) == 0 ? 1 : 0;
        }
    }

    /** Runs something that may change a flow's rate. */
    void measuring(Flow flow, Runnable reading) {
        long before = bps(flow);
        reading.run();
        bps += flow.connectionId() == null ? 0 : bps(flow) - before;
    }

    public int running() {
        return running;
    }

    public int subflows() {
        return subflows;
    }

    public double bps() {
        return bps;
    }

    /** Whole numbers, so that what is added and taken off again leaves nothing. NaN counts as 0. */
    private static long bps(Flow flow) {
        return Math.round(flow.activity.lastDataBps(Direction.FORWARD) + flow.activity.lastDataBps(Direction.REVERSE));
    }
}
