package org.scmptcp.engine.reroute;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowHistories;
import org.scmptcp.engine.flow.FlowHistory;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Membership;
import org.scmptcp.engine.network.ControlChannel;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.PlanSchedule;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.steering.CommandSender;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.PathControl;

/**
 * Takes connections off an access link before it ends. An address belongs to its interface, so a subflow cannot be
 * moved: the connection gets one on a link that lasts longer, and the old ones are then closed.
 *
 * <p>Three leads before the end, a connection without such a subflow is told to open one. At its limit, it must close
 * an old one first. One lead before the end, if the new handshake is complete, all the old ones are closed in one
 * burst. Commands need traffic, so an idle connection gets none, and its host replaces the subflows afterwards. A
 * command cannot name a destination, so a server's handover relies on its announcing the new address.
 */
public final class AccessHandover {
    /** A host that sees its next link come up opens subflows by itself. This is its time to do so. */
    private static final long GRACE_MS = 500;
    /** At a new port, address resolution passes through the controller, and the handshake's copies must reach it. */
    private static final int GRACE_ROUND_TRIPS = 3;
    private static final int FLOWS_PER_SLICE = 256;

    private final Environment env;
    private final PlanSchedule schedule;
    private final ControlChannel channel;
    private final Network network;
    private final FlowTable flows;
    private final FlowHistories histories;
    private final Connections connections;
    private final CommandSender commands;

    public AccessHandover(Environment env, PlanSchedule schedule, ControlChannel channel, Network network,
            FlowTable flows, FlowHistories histories, Connections connections, CommandSender commands) {
        this.env = env;
        this.schedule = schedule;
        this.channel = channel;
        this.network = network;
        this.flows = flows;
        this.histories = histories;
        this.connections = connections;
        this.commands = commands;
    }

    /** Looks at the next slice of the link's flows, and returns what the last whole sweep found. */
    ActiveHandover.Progress advance(ActiveHandover handover, Supplier<List<Flow>> onLink) {
        if (handover.unseen.isEmpty()) {
            handover.unseen.addAll(onLink.get());
            handover.partial = new ActiveHandover.Progress();
        }
        for (int left = FLOWS_PER_SLICE; left > 0 && !handover.unseen.isEmpty(); left--) {
            Flow flow = handover.unseen.remove();
            Optional<Subflow> subflow = connections.subflowOf(flow);
            if (flows.contains(flow) && !isSilent(flow) && subflow.filter(found -> !found.isLive()
                    || isReplaced(connections.of(flow).orElseThrow(), found)
                    || commands.wasToldToClose(flow.connectionId(), found)).isEmpty()) {
                handover.partial.left++;
                if (subflow.isEmpty() || !advance(handover, flow, connections.of(flow).orElseThrow(), subflow.get())) {
                    handover.partial.stuck++;
                }
            }
        }
        return handover.unseen.isEmpty() ? handover.partial : handover.progress;
    }

    /**
     * Tells whether a join comes too late to be of use: one of its access links is being left, and its connection has
     * a subflow that lasts longer. Hosts know no plan, and pair the far end's next antenna with their old one too.
     */
    public boolean isTooLate(Membership join) {
        return schedule.isEnding(join.ends)
                && heirs(join.connection, schedule.accessEndMs(join.ends)).stream().anyMatch(this::isProven);
    }

    /** A host that announces path ids has given this one's to another, so it has closed it by itself. */
    private static boolean isReplaced(Connection connection, Subflow subflow) {
        return subflow.pathId().isEmpty() && !subflow.openedByServer() && connection.maxSubflows().isPresent();
    }

    /** Most silent connections are over. They could take no command, and would hold the copying rules in vain. */
    private boolean isSilent(Flow flow) {
        return connections.of(flow).map(connection -> connection.subflows().stream()
                .flatMap(subflow -> flows.get(subflow.ends()).stream())).orElse(Stream.of(flow))
                .allMatch(each -> each.activity.quietMs() > 0);
    }

    /** Tells whether there is hope for the subflow's connection. */
    private boolean advance(ActiveHandover handover, Flow flow, Connection connection, Subflow subflow) {
        if (commands.isClosing(connection.id(), subflow)) {
            return true;
        }
        if (commands.obstacle(connection, subflow).isPresent()) {
            return false;
        }
        List<Subflow> heirs = heirs(connection, handover.pass.toMs());
        if (heirs.stream().anyMatch(this::isProven)) {
            if (schedule.nowMs() >= handover.closeAtMs) {
                close(handover, flow, subflow);
            }
        } else if (heirs.isEmpty() && handover.successor.filter(next -> hasHadGrace(next.fromMs())).isPresent()) {
            open(handover, flow, connection, subflow);
        }
        return !heirs.isEmpty() || handover.successor.isPresent();
    }

    /** So a link that did not come up is never relied on. A subflow that the sender has no need of goes idle. */
    private boolean isProven(Subflow subflow) {
        return isWorking(subflow) || flows.get(subflow.ends()).map(flow -> flow.activity.wasEstablished())
                .orElseGet(() -> subflow.pathId().isPresent()
                        && histories.of(subflow.ends()).filter(FlowHistory::wasEstablished).isPresent());
    }

    private List<Subflow> heirs(Connection connection, long endMs) {
        return connection.subflows().stream().filter(other -> outlasts(endMs, connection, other)).collect(toList());
    }

    /** A silent subflow from an antenna's earlier pass is dead, whatever the record says. */
    private boolean outlasts(long endMs, Connection connection, Subflow subflow) {
        return !subflow.isDismissed() && !commands.isClosing(connection.id(), subflow)
                && !isReplaced(connection, subflow) && schedule.accessEndMs(subflow.ends()) > endMs
                && network.topology().carries(subflow.route())
                && (isWorking(subflow) || histories.of(subflow.ends())
                        .filter(history -> schedule.isUnbrokenSince(subflow.ends(), history.firstSeenMs))
                        .isPresent());
    }

    private boolean isWorking(Subflow subflow) {
        return flows.get(subflow.ends()).filter(flow -> flow.activity.isWorking(env.nowMs())).isPresent();
    }

    private boolean hasHadGrace(long sinceMs) {
        return schedule.nowMs() >= sinceMs + GRACE_MS + GRACE_ROUND_TRIPS * channel.roundTripMs();
    }

    private void open(ActiveHandover handover, Flow flow, Connection connection, Subflow subflow) {
        List<Subflow> live = connection.subflows().stream()
                .filter(other -> other.isLive() && !isReplaced(connection, other))
                .filter(other -> !commands.isClosing(connection.id(), other)).collect(toList());
        Long thinnedAtMs = handover.thinnedAtMs.get(connection.id());
        if (thinnedAtMs == null && live.size() >= connection.maxSubflows().orElse(Connection.MAX_SUBFLOWS)) {
            if (live.stream().anyMatch(other -> !other.equals(subflow) && isWorking(other))) {
                handover.thinnedAtMs.put(connection.id(), schedule.nowMs());
                close(handover, flow, subflow);
            }
            return;
        }
        // A command names a source, never a destination. The other end announces its new address by itself.
        boolean opener = handover.pass.first().hostKey().equals(Optional.of(flow.ends.hostKey(Direction.FORWARD)));
        if (opener && !subflow.deniesJoins() && (thinnedAtMs == null || hasHadGrace(thinnedAtMs))
                && !handover.asked.contains(connection.id())
                && live.stream().noneMatch(other -> other.pathId().isPresent() && farEndMs(other) > farEndMs(subflow)
                        && other.ends().srcMac() == flow.ends.srcMac())) {
            handover.asked.add(connection.id());
            Contact next = handover.successor.orElseThrow().at(handover.pass.toMs());
            commands.urge(connection.id(), subflow, PathControl.open(subflow.pathId().orElseThrow(), 1),
                    next.addressId().or(() -> unusedAddressId(live, subflow)), leftMs(handover));
        }
    }

    private long farEndMs(Subflow subflow) {
        return schedule.endMs(subflow.ends().hostKey(Direction.REVERSE));
    }

    /** The agent numbers a connection's addresses from 0. So with two antennas, the next has the id not in use. */
    private Optional<Integer> unusedAddressId(List<Subflow> live, Subflow like) {
        Set<Integer> used = live.stream().filter(other -> other.openedByServer() == like.openedByServer())
                .flatMap(other -> flows.get(other.ends()).stream())
                        .map(flow -> flow.history().addressId())
                .collect(toSet());
        return IntStream.rangeClosed(0, used.size()).boxed().filter(id -> !used.contains(id)).findFirst();
    }

    private void close(ActiveHandover handover, Flow flow, Subflow subflow) {
        env.count(Counter.HANDED_OVER);
        commands.urge(flow.connectionId(), subflow, PathControl.close(subflow.pathId().orElseThrow()), Optional.empty(),
                leftMs(handover));
    }

    private long leftMs(ActiveHandover handover) {
        return handover.pass.toMs() - schedule.nowMs();
    }
}
