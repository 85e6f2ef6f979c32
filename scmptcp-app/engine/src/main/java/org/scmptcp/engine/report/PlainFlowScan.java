package org.scmptcp.engine.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.operate.ConnectionsSnapshot;
import org.scmptcp.engine.operate.SubflowSnapshot;
import org.scmptcp.engine.settings.ClassList;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/**
 * Takes a snapshot of the steered plain TCP and UDP, in slices as {@link ConnectionScan} does. Each flow is given as a
 * subflow of a connection without an id, so that it is classified, filtered, sorted and shown like one.
 */
public final class PlainFlowScan {
    private static final Connection NONE = Connection.builder().id("").owner("").version(Version.V1).build();

    private final Environment env;
    private final Topology topology;
    private final Set<Tuple> pinned;
    private final ClassList classes;
    private final FlowTable.Round round;
    private final List<SubflowSnapshot> found = new ArrayList<>();

    PlainFlowScan(Environment env, Topology topology, Set<Tuple> pinned, FlowTable.Round round) {
        this.env = env;
        this.topology = topology;
        this.pinned = pinned;
        classes = env.classes();
        this.round = round;
    }

    /** Does one slice, and tells whether there are more. */
    public boolean proceed() {
        round.next(ConnectionScan.SUBFLOWS_PER_SLICE).stream().filter(flow -> flow.connectionId() == null)
                .map(this::row).forEach(found::add);
        return !round.isOver();
    }

    /** The oldest first. After the last slice, any thread may ask. */
    public ConnectionsSnapshot snapshot() {
        found.sort(Comparator.comparingLong(row -> -row.ageMs));
        return new ConnectionsSnapshot(topology, List.of(), found, pinned, classes);
    }

    private SubflowSnapshot row(Flow flow) {
        long ageMs = env.nowMs() - flow.madeAtMs;
        return new SubflowSnapshot(
                NONE.toBuilder().firstTuple(Optional.of(flow.ends.tuple())).dscp(flow.dscp()).build(),
                Subflow.of(flow.ends, false, Optional.empty(), SubflowInfo.State.ACTIVE, flow.route()), ageMs, ageMs,
                flow.activity.lastDataBps(Direction.FORWARD), flow.activity.lastDataBps(Direction.REVERSE));
    }
}
