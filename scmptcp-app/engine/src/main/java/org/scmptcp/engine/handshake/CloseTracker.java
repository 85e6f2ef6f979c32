package org.scmptcp.engine.handshake;

import java.util.Optional;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Membership;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.steering.CommandSender;
import org.scmptcp.engine.steering.FlowLifecycle;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/**
 * Ends flows at their FINs, at a RST, or when a new flow has their ports.
 *
 * <p>Only a host knows its window, so a FIN or RST that it would refuse can still pass here. A subflow that has ended
 * is therefore remembered for a while, and gets its place back if it turns out to carry data.
 */
public final class CloseTracker {
    private static final int MAX_REMEMBERED = 16_384;
    /** What comes sooner after the end was probably sent before it. */
    private static final long IN_FLIGHT_MS = 1000;
    /** Added to what a port could have sent, for the time before the handshake's copies came. */
    private static final long SLACK_MS = 1000;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Connections connections;
    private final Pins pins;
    private final CommandSender commands;
    private final FlowLifecycle lifecycle;
    private final HostSymptoms symptoms;
    private final BoundedTable<Tuple, Ended> ended;

    public CloseTracker(Environment env, Network network, FlowTable flows, Connections connections, Pins pins,
            CommandSender commands, FlowLifecycle lifecycle, HostSymptoms symptoms) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.connections = connections;
        this.pins = pins;
        this.commands = commands;
        this.lifecycle = lifecycle;
        this.symptoms = symptoms;
        ended = env.table(MAX_REMEMBERED);
        env.everyTick(() -> ended.expire(env.setting(Settings.RETENTION_S) * 1000L));
    }

    /** Takes a FIN or a RST. */
    void follow(Port inPort, Segment segment) {
        Optional<Flow> known = flows.carrying(segment, inPort, network.destination(segment.frame()));
        if (known.isEmpty()) {
            connections.holding(segment, inPort).filter(member -> isEntrance(member, inPort, segment))
                    .ifPresent(member -> end(member, segment));
            return;
        }
        Flow flow = known.get();
        Direction direction = flow.directionOf(segment.tuple());
        if (!flow.isEntrance(inPort, segment) || !flow.mayHaveReached(direction, segment.seq(),
                network.topology().upBps(inPort) / 8000 * (env.nowMs() - flow.madeAtMs + SLACK_MS))) {
            env.count(Counter.STRAY_SEGMENT);
        } else if (segment.isReset() || flow.finish(direction)) {
            if (segment.isReset() && direction == Direction.REVERSE) {
                symptoms.resetByPeer(flow);
            }
            env.count(Counter.CLOSED);
            Optional<Membership> member = connections.membership(flow);
            boolean outlived = member.filter(found -> isOutlived(found, segment)).isPresent();
            if (outlived) {
                lifecycle.unsteer(flow);
            } else {
                lifecycle.end(flow);
            }
            member.ifPresent(found -> end(found, segment));
        }
    }

    private static boolean isEntrance(Membership member, Port inPort, Segment segment) {
        Route route = member.subflow().route();
        return inPort.equals(segment.tuple().equals(member.ends.tuple()) ? route.source() : route.target());
    }

    /** A connection outlives a reset of its last subflow, and may be joined again, unless it is reset as a whole. */
    private static boolean isOutlived(Membership member, Segment last) {
        return member.connection.subflows().size() == 1 && last.isReset() && !closesAll(member, last);
    }

    private static boolean closesAll(Membership member, Segment last) {
        return last.options().fastCloseKey().filter(key -> member.connection.clientKey().equals(Optional.of(key))
                || member.connection.serverKey().equals(Optional.of(key))).isPresent();
    }

    private void end(Membership member, Segment last) {
        String id = member.connection.id();
        if (isOutlived(member, last)) {
            connections.reset(id, member.ends);
            return;
        }
        connections.forget(id, member.ends);
        commands.ended(id, member.ends);
        ended.put(member.ends.tuple().canonical(), new Ended(member, env.nowMs()));
        if (closesAll(member, last)) {
            member.connection.subflows().forEach(other -> {
                flows.get(other.ends()).filter(flow -> id.equals(flow.connectionId()))
                        .ifPresent(lifecycle::end);
                connections.forget(id, other.ends());
            });
        }
    }

    boolean hasEnded(Segment segment) {
        return ended.contains(segment.tuple().canonical());
    }

    /** Puts a subflow back on record, as idle, if the segment shows that it has not ended after all. */
    Optional<Membership> revive(Port inPort, Segment segment) {
        Optional<Membership> found = ended.get(segment.tuple().canonical())
                .filter(old -> env.nowMs() - old.atMs >= IN_FLIGHT_MS && segment.hasData()
                        && segment.options().hasDss() && isEntrance(old.member, inPort, segment))
                .map(old -> old.member);
        found.ifPresent(member -> ended.remove(segment.tuple().canonical()));
        return found.flatMap(connections::putBack);
    }

    /** A host takes a SYN only on ports that are free, so its answer proves over whatever had them. */
    void supersede(Handshake handshake) {
        Tuple tuple = handshake.ends.tuple();
        ended.remove(tuple.canonical());
        Optional<Flow> flow =
                flows.carrying(handshake.syn, handshake.source, network.destination(handshake.syn.frame()));
        Optional<Membership> member = connections.holding(handshake.syn, handshake.source);
        if (flow.isPresent() || member.isPresent()) {
            env.count(Counter.PORT_REUSED);
        }
        flow.ifPresent(lifecycle::end);
        member.ifPresent(old -> connections.forget(old.connection.id(), old.ends));
        if (flows.withTuple(tuple).isEmpty()) {
            pins.remove(tuple, null, "portReused", "lapsed, since a new flow has its ports");
        }
    }

    private static final class Ended {
        final Membership member;
        final long atMs;

        Ended(Membership member, long atMs) {
            this.member = member;
            this.atMs = atMs;
        }
    }
}
