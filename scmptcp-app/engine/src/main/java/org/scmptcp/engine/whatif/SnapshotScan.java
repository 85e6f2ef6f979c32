package org.scmptcp.engine.whatif;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;

/**
 * Takes a {@link Snapshot} in slices, between which the engine may handle other events. Each transfer is as it was at
 * its turn, and the network as it is at the end. Like the engine, it is for one thread.
 */
public final class SnapshotScan {
    /** Under a millisecond of work. */
    static final int FLOWS_PER_SLICE = 256;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Connections connections;
    private final Pins pins;
    private final FlowTable.Round round;
    private final Set<String> connectionsMet = new HashSet<>();
    private final List<TransferState> transfers = new ArrayList<>();
    private final Map<Link, Double> measuredBps = new HashMap<>();
    private final Map<Link, Double> unsteeredBps = new LinkedHashMap<>();

    public SnapshotScan(Environment env, Network network, FlowTable flows, Connections connections, Pins pins) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.connections = connections;
        this.pins = pins;
        round = flows.round();
    }

    /** Does one slice, and gives the snapshot if that was the last. The links are a slice of their own. */
    public Optional<Snapshot> proceed() {
        if (round.isOver()) {
            network.whole().edges().forEach(edge -> read(edge.link(), network.load().of(edge, Direction.FORWARD)));
            return Optional.of(new Snapshot(env.settings(), network.whole(), network.drains(), network.outlook(),
                    transfers, measuredBps, unsteeredBps));
        }
        for (int left = FLOWS_PER_SLICE; left > 0 && !round.isOver();) {
            left -= Math.max(1, round.next(1).stream().mapToInt(this::add).sum());
        }
        return Optional.empty();
    }

    /** Adds the flow's transfer unless that is there, and returns how many flows that took. */
    private int add(Flow flow) {
        Optional<Connection> connection = connections.of(flow);
        if (connection.isPresent() && !connectionsMet.add(connection.get().id())) {
            return 0;
        }
        List<Flow> live = connection.map(flows::live).orElse(List.of(flow));
        if (!live.isEmpty()) {
            transfers.add(TransferState.of(connection.map(Connection::id), flow.trafficClass(),
                    connection.flatMap(Connection::maxSubflows).orElse(0),
                    live.stream().map(each -> state(each, connection.flatMap(found -> found.subflow(each.ends))))
                            .collect(toList())));
        }
        return live.size();
    }

    private SubflowState state(Flow flow, Optional<Subflow> record) {
        boolean reversed = record.filter(Subflow::openedByServer).isPresent();
        Map<Direction, Double> ratesBps = new EnumMap<>(Direction.class);
        double busierBps =
                Math.max(flow.activity.lastDataBps(Direction.FORWARD), flow.activity.lastDataBps(Direction.REVERSE));
        // One reading of a switch's counters can be out by half, for all flows at once.
        double smoothing = flow.demand.bps() > 0 ? flow.demand.bps() / busierBps : 1;
        for (Direction direction : Direction.values()) {
            double bps = flow.activity.lastDataBps(direction);
            if (bps > 0) {
                ratesBps.put(reversed ? direction.opposite() : direction, bps * smoothing);
            }
        }
        Direction fromClient = reversed ? Direction.REVERSE : Direction.FORWARD;
        return SubflowState.of(flow.ends.toward(fromClient), flow.route().toward(fromClient), ratesBps,
                limitBps(flow, ratesBps),
                record.filter(found -> found.pathId().isPresent() && !found.deniesJoins()).isPresent(), pins.has(flow));
    }

    /**
     * A flow that falls far short of what it could have is taken to be held back before that is proved. A prediction
     * that gave it a whole link would be far out.
     */
    private static double limitBps(Flow flow, Map<Direction, Double> ratesBps) {
        return flow.isUdp() && flow.demand.keepsItsRate() || flow.demand.isLimited() || flow.demand.isInDoubt()
                ? ratesBps.values().stream().mapToDouble(bps -> bps).max().orElse(0) : Double.POSITIVE_INFINITY;
    }

    private void read(Link link, LinkLoad load) {
        if (load.measuredBps() > 0) {
            measuredBps.put(link, load.measuredBps());
            double otherBps = load.capacityBps() - load.tcpCapacityBps() + load.foreignTcpBps();
            if (otherBps > 0) {
                unsteeredBps.put(link, otherBps);
            }
        }
    }
}
