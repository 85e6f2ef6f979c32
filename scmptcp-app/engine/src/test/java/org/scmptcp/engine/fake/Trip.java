package org.scmptcp.engine.fake;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import org.scmptcp.engine.topology.Port;

/** The way that a frame has come. */
final class Trip {
    final int hops;
    final long countedBytes;
    /** The frame as it was sent, and the host port that it came by, or null if the engine has made it. */
    final byte[] sent;
    final Port source;
    /** Tells whether it is steered, and has found no exit. */
    boolean missedExit;
    private final Trip before;
    private final Trip start;
    /** Null at the start. */
    private final String switchId;
    private int arrivals;

    Trip(Port source, byte[] sent, long countedBytes) {
        this.source = source;
        this.sent = sent;
        this.countedBytes = countedBytes;
        hops = 0;
        before = null;
        start = this;
        switchId = null;
    }

    Trip(Trip before, String switchId) {
        this(before, switchId, before.sent);
        start.arrivals++;
    }

    private Trip(Trip before, String switchId, byte[] sent) {
        this.before = before;
        this.switchId = switchId;
        this.sent = sent;
        source = before.source;
        missedExit = before.missedExit;
        countedBytes = before.countedBytes;
        hops = before.hops + 1;
        start = before.start;
    }

    /** The same trip, once the engine has sent other bytes in the frame's place. It may not change the header. */
    Trip resumedWith(byte[] frame) {
        return new Trip(before, switchId, Header.of(sent).onto(frame));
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
