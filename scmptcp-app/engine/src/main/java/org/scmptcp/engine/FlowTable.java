package org.scmptcp.engine;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.wire.Tuple;

/** This node's flows. The setting {@code maxFlows} bounds their number. */
final class FlowTable {
    /** A tuple has one flow for each time that it crosses the network. */
    static final int MAX_PER_TUPLE = 4;

    private final SetMultimap<Tuple, Flow> byTuple = LinkedHashMultimap.create(16, 1);

    void add(Flow flow) {
        byTuple.put(flow.ends.tuple().canonical(), flow);
    }

    void remove(Flow flow) {
        byTuple.remove(flow.ends.tuple().canonical(), flow);
    }

    boolean contains(Flow flow) {
        return byTuple.containsEntry(flow.ends.tuple().canonical(), flow);
    }

    List<Flow> withTuple(Tuple tuple) {
        return new ArrayList<>(byTuple.get(tuple.canonical()));
    }

    Optional<Flow> get(Ends ends) {
        return withTuple(ends.tuple()).stream().filter(flow -> flow.ends.equals(ends)).findAny();
    }

    /** Tells whether the connection is known to work without the given subflow. */
    boolean hasWorkingSubflow(Connection connection, Ends without, long nowMs) {
        return connection.subflows().stream()
                .filter(subflow -> subflow.state() == Subflow.State.ACTIVE && !subflow.ends().equals(without))
                .flatMap(subflow -> get(subflow.ends()).stream()).anyMatch(flow -> flow.activity.isWorking(nowMs));
    }

    /** A copy, so that flows may be removed while it is read. */
    List<Flow> all() {
        return new ArrayList<>(byTuple.values());
    }

    int size() {
        return byTuple.size();
    }
}
