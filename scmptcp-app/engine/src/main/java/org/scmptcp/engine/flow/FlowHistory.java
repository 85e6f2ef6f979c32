package org.scmptcp.engine.flow;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.scmptcp.engine.operate.RouteChange;

/** What is remembered of a flow for the operator. A subflow's lasts as long as its record, through idle spells. */
public final class FlowHistory {
    public static final int MAX_CHANGES = 6;

    public final long firstSeenMs;
    long connectionSeenMs;
    byte addressId;
    boolean established;

    private List<RouteChange> changes = List.of();

    public FlowHistory(long firstSeenMs) {
        this.firstSeenMs = firstSeenMs;
        connectionSeenMs = firstSeenMs;
    }

    void add(RouteChange change) {
        if (changes.size() == MAX_CHANGES) {
            forgetOldest();
        }
        changes = Stream.concat(changes.stream(), Stream.of(change)).collect(Collectors.toUnmodifiableList());
    }

    /** The latest change always stays. */
    void forgetOldest() {
        changes = changes.size() > 1 ? List.copyOf(changes.subList(1, changes.size())) : changes;
    }

    /** The id of its source address, by its SYN. */
    public int addressId() {
        return Byte.toUnsignedInt(addressId);
    }

    /** Tells whether this engine saw its handshake end. One that it took over may have been closed just before. */
    public boolean wasEstablished() {
        return established;
    }

    public long connectionSeenMs() {
        return connectionSeenMs;
    }

    public RouteChange last() {
        return Iterables.getLast(changes);
    }

    /** The last few choices of a route, oldest first. */
    public List<RouteChange> changes() {
        return changes;
    }
}
