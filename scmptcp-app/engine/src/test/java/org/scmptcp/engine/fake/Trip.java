package org.scmptcp.engine.fake;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;

/** The way that a frame has come. */
final class Trip {
    final int hops;
    final long countedBytes;
    private final Trip before;
    private final Trip start;
    /** Null at the start. */
    private final String switchId;
    private int arrivals;

    Trip(long countedBytes) {
        this.countedBytes = countedBytes;
        hops = 0;
        before = null;
        start = this;
        switchId = null;
    }

    Trip(Trip before, String switchId) {
        this.before = before;
        this.switchId = switchId;
        countedBytes = before.countedBytes;
        hops = before.hops + 1;
        start = before.start;
        start.arrivals++;
    }

    /** How often the frame has reached a switch, on all branches of its flood. */
    int arrivals() {
        return start.arrivals;
    }

    List<String> path() {
        List<String> backwards = new ArrayList<>();
        for (Trip trip = this; trip != start; trip = trip.before) {
            backwards.add(trip.switchId);
        }
        return Lists.reverse(backwards);
    }
}
