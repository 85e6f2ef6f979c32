package org.scmptcp.sim;

import java.util.HashMap;
import java.util.Map;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** Finds the subflow of a segment that has reached a host. */
final class Sockets {
    /** A closed subflow stays this long, to answer its FIN and to keep its ports from early reuse. */
    private static final long LINGER_US = Timeline.seconds(60);

    private final Timeline time;
    private final Map<Tuple, Subflow> byTuple = new HashMap<>();

    Sockets(Timeline time) {
        this.time = time;
    }

    boolean isTaken(Tuple tuple) {
        return byTuple.containsKey(tuple.canonical());
    }

    /** Tells whether more than a closed subflow has the tuple. */
    boolean isInUse(Tuple tuple) {
        Subflow subflow = byTuple.get(tuple.canonical());
        return subflow != null && (subflow.isConnecting() || subflow.isEstablished());
    }

    void add(Subflow subflow) {
        byTuple.put(subflow.tuple.canonical(), subflow);
    }

    void release(Subflow subflow) {
        time.after(LINGER_US, () -> byTuple.remove(subflow.tuple.canonical(), subflow));
    }

    void deliver(Segment segment) {
        Subflow subflow = byTuple.get(segment.tuple().canonical());
        if (subflow != null && subflow.tuple.equals(segment.tuple())) {
            subflow.atServer(segment);
        } else if (subflow != null) {
            subflow.atClient(segment);
        }
    }
}
