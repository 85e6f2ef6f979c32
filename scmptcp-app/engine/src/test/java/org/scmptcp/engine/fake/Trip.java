package org.scmptcp.engine.fake;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;

/** The way that a frame has come. */
final class Trip {
    final int hops;
    final long countedBytes;
    private final Trip before;
    /** Null at the host. */
    private final String switchId;

    Trip(Trip before, String switchId, long countedBytes) {
        this.before = before;
        this.switchId = switchId;
        this.countedBytes = countedBytes;
        hops = before == null ? 0 : before.hops + 1;
    }

    List<String> path() {
        List<String> backwards = new ArrayList<>();
        for (Trip trip = this; trip != null && trip.switchId != null; trip = trip.before) {
            backwards.add(trip.switchId);
        }
        return Lists.reverse(backwards);
    }
}
