package org.scmptcp.engine.flow;

import java.util.List;
import java.util.Optional;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.network.LowDelayLinks;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.settings.ClassList;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.FlowPacket;
import org.scmptcp.engine.wire.Tuple;

/**
 * Gives flows their traffic classes. A connection is matched by its first subflow, even once that has closed, so all
 * its subflows have one class.
 *
 * <p>A flow's DSCP is the first other than 0 that is seen from either end. Often only one end marks, and a flow whose
 * ends mark differently must not change its class with every packet.
 */
public final class Classifier {
    /** Why nothing can be ordered for an excluded connection. */
    public static final String OBSTACLE = "its traffic class is excluded from steering";

    private static final int MAX_MARKED = 65_536;
    /** Long enough for a few roll calls. */
    private static final long MEMORY_MS = 15_000;

    public final LowDelayLinks lowDelayLinks;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Connections connections;
    /** The DSCP of the flows that have one and are not steered, by canonical tuple. */
    private final BoundedTable<Tuple, Integer> marks;

    public Classifier(Environment env, Network network, FlowTable flows, Connections connections) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.connections = connections;
        lowDelayLinks = new LowDelayLinks(env, network);
        marks = env.table(MAX_MARKED, MEMORY_MS);
    }

    /** Takes a copy or a sample of a packet, before anything is decided from it. */
    public void saw(Port inPort, FlowPacket packet) {
        if (ClassList.isIcmp(packet.tuple())) {
            // No ping is steered, so bulk is kept off its plain route.
            if (env.classes().of(packet.tuple(), packet.dscp()).lowDelay() && network.watches(inPort, packet)) {
                network.destination(packet.frame()).ifPresent(target -> lowDelayLinks.markPlain(inPort, target));
            }
        } else if (packet.dscp() != 0 && env.settings().scope().contains(packet.tuple())) {
            List<Flow> steered = flows.withTuple(packet.tuple());
            steered.forEach(flow -> mark(flow, packet.dscp()));
            if (steered.isEmpty()) {
                marks.renew(packet.tuple().canonical(), packet::dscp);
                List.copyOf(connections.withTuple(packet.tuple())).forEach(found -> mark(found, packet.dscp()));
            }
        }
    }

    private void mark(Flow flow, int dscp) {
        if (connections.of(flow).map(Connection::dscp).orElse(flow.dscp) == 0) {
            flow.dscp = dscp;
            connections.of(flow).ifPresentOrElse(connection -> mark(connection, dscp), () -> reclassify(flow));
        }
    }

    private void mark(Connection connection, int dscp) {
        if (connection.dscp() == 0) {
            connections.marked(connection, dscp);
            flows.live(connection).forEach(this::reclassify);
        }
    }

    /** Tells whether a DSCP is known of a flow that is not steered. */
    public boolean isMarked(Tuple tuple) {
        return dscp(tuple) != 0;
    }

    /** For a flow of no connection that is not steered. */
    public TrafficClass of(Tuple tuple) {
        return env.classes().of(tuple, dscp(tuple));
    }

    /** The member may be the first of a connection that is not on record yet. */
    public TrafficClass of(Membership member) {
        return member.connection.firstTuple().isEmpty() ? of(member.ends.tuple())
                : member.connection.classIn(env.classes());
    }

    /** For a flow that is about to get its first route. */
    public TrafficClass classify(Flow flow, Optional<Membership> member) {
        flow.dscp = dscp(flow.ends.tuple());
        flow.trafficClass = member.map(this::of).orElseGet(() -> of(flow.ends.tuple()));
        return flow.trafficClass;
    }

    /** For a running flow, after the classes have changed. */
    public void reclassify(Flow flow) {
        flow.trafficClass = connections.of(flow).map(connection -> connection.classIn(env.classes()))
                .orElseGet(() -> env.classes().of(flow.ends.tuple(), flow.dscp));
    }

    /** Keeps the DSCP of a flow that loses its rules, which may next be seen from the end that does not mark. */
    public void remember(Flow flow) {
        if (flow.dscp != 0) {
            marks.put(flow.ends.tuple().canonical(), flow.dscp);
        }
    }

    private int dscp(Tuple tuple) {
        return marks.size() == 0 ? 0 : marks.get(tuple.canonical()).orElse(0);
    }
}
