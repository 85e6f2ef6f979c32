package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.PathControl;

/**
 * Takes connections off an access link before it ends. An address belongs to its interface, so a subflow cannot be
 * moved: the connection gets one on a link that lasts longer, and the old ones are then closed.
 */
final class Switchover {
    /** A host that sees its next link come up opens subflows by itself. This is its time to do so. */
    private static final long GRACE_MS = 500;
    /** At a new port, address resolution passes through the controller, and the handshake's copies must reach it. */
    private static final int GRACE_ROUND_TRIPS = 3;
    private static final int FLOWS_PER_SLICE = 256;

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Commander commander;

    Switchover(Context context, FlowTable flows, Connections connections, Commander commander) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.commander = commander;
    }

    /** Looks at the next slice of the link's flows, and returns what the last whole sweep found. */
    Departure.Progress advance(Departure departure, Supplier<List<Flow>> onLink) {
        if (departure.unseen.isEmpty()) {
            departure.unseen.addAll(onLink.get());
            departure.partial = new Departure.Progress();
        }
        for (int left = FLOWS_PER_SLICE; left > 0 && !departure.unseen.isEmpty(); left--) {
            Flow flow = departure.unseen.remove();
            Optional<Subflow> subflow = connections.subflowOf(flow);
            if (flows.contains(flow) && !isSilent(flow) && subflow.filter(found -> !found.isLive()
                    || isReplaced(connections.of(flow).orElseThrow(), found)
                    || commander.wasToldToClose(flow.connectionId, found)).isEmpty()) {
                departure.partial.left++;
                if (subflow.isEmpty() || !advance(departure, flow, connections.of(flow).orElseThrow(), subflow.get())) {
                    departure.partial.stuck++;
                }
            }
        }
        return departure.unseen.isEmpty() ? departure.partial : departure.progress;
    }

    /**
     * Tells whether a join comes too late to be of use: one of its access links is being left, and its connection has
     * a subflow that lasts longer. Hosts know no plan, and pair the far end's next antenna with their old one too.
     */
    boolean isTooLate(Membership join) {
        return context.schedule.isEnding(join.ends)
                && heirs(join.connection, context.schedule.accessEndMs(join.ends)).stream().anyMatch(this::isProven);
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
    private boolean advance(Departure departure, Flow flow, Connection connection, Subflow subflow) {
        if (commander.isClosing(connection.id(), subflow)) {
            return true;
        }
        if (commander.obstacle(connection, subflow).isPresent()) {
            return false;
        }
        List<Subflow> heirs = heirs(connection, departure.pass.toMs());
        if (heirs.stream().anyMatch(this::isProven)) {
            if (context.schedule.nowMs() >= departure.closeAtMs) {
                close(departure, flow, subflow);
            }
        } else if (heirs.isEmpty() && departure.successor.filter(next -> hasHadGrace(next.fromMs())).isPresent()) {
            open(departure, flow, connection, subflow);
        }
        return !heirs.isEmpty() || departure.successor.isPresent();
    }

    /** So a link that did not come up is never relied on. A subflow that the sender has no need of goes idle. */
    private boolean isProven(Subflow subflow) {
        return isWorking(subflow) || flows.get(subflow.ends()).map(flow -> flow.activity.wasEstablished())
                .orElseGet(() -> subflow.pathId().isPresent()
                        && connections.biographer().of(subflow.ends()).filter(found -> found.established).isPresent());
    }

    private List<Subflow> heirs(Connection connection, long endMs) {
        return connection.subflows().stream().filter(other -> outlasts(endMs, connection, other)).collect(toList());
    }

    /** A silent subflow from an antenna's earlier pass is dead, whatever the record says. */
    private boolean outlasts(long endMs, Connection connection, Subflow subflow) {
        return subflow.state() != SubflowInfo.State.REFUSED && !commander.isClosing(connection.id(), subflow)
                && !isReplaced(connection, subflow) && context.schedule.accessEndMs(subflow.ends()) > endMs
                && context.topology().carries(subflow.route())
                && (isWorking(subflow) || connections.biographer().of(subflow.ends())
                        .filter(dossier -> context.schedule.isUnbrokenSince(subflow.ends(), dossier.firstSeenMs))
                        .isPresent());
    }

    private boolean isWorking(Subflow subflow) {
        return flows.get(subflow.ends()).filter(flow -> flow.activity.isWorking(context.nowMs())).isPresent();
    }

    private boolean hasHadGrace(long sinceMs) {
        return context.schedule.nowMs() >= sinceMs + GRACE_MS + GRACE_ROUND_TRIPS * context.channel.roundTripMs();
    }

    private void open(Departure departure, Flow flow, Connection connection, Subflow subflow) {
        List<Subflow> live = connection.subflows().stream()
                .filter(other -> other.isLive() && !isReplaced(connection, other))
                .filter(other -> !commander.isClosing(connection.id(), other)).collect(toList());
        Long thinnedAtMs = departure.thinnedAtMs.get(connection.id());
        if (thinnedAtMs == null && live.size() >= connection.maxSubflows().orElse(Connection.MAX_SUBFLOWS)) {
            if (live.stream().anyMatch(other -> !other.equals(subflow) && isWorking(other))) {
                departure.thinnedAtMs.put(connection.id(), context.schedule.nowMs());
                close(departure, flow, subflow);
            }
            return;
        }
        // A command names a source, never a destination. The other end announces its new address by itself.
        boolean opener = departure.pass.first().station().equals(Optional.of(flow.ends.station(Direction.FORWARD)));
        if (opener && !subflow.deniesJoins() && (thinnedAtMs == null || hasHadGrace(thinnedAtMs))
                && !departure.asked.contains(connection.id())
                && live.stream().noneMatch(other -> other.pathId().isPresent() && farEndMs(other) > farEndMs(subflow)
                        && other.ends().srcMac() == flow.ends.srcMac())) {
            departure.asked.add(connection.id());
            Contact next = departure.successor.orElseThrow().at(departure.pass.toMs());
            commander.urge(connection.id(), subflow, PathControl.open(subflow.pathId().orElseThrow(), 1),
                    next.addressId().or(() -> unusedAddressId(live, subflow)), leftMs(departure));
        }
    }

    private long farEndMs(Subflow subflow) {
        return context.schedule.endMs(subflow.ends().station(Direction.REVERSE));
    }

    /** The agent numbers a connection's addresses from 0. So with two antennas, the next has the id not in use. */
    private Optional<Integer> unusedAddressId(List<Subflow> live, Subflow like) {
        Set<Integer> used = live.stream().filter(other -> other.openedByServer() == like.openedByServer())
                .flatMap(other -> flows.get(other.ends()).stream())
                        .map(flow -> Byte.toUnsignedInt(flow.dossier.addressId))
                .collect(toSet());
        return IntStream.rangeClosed(0, used.size()).boxed().filter(id -> !used.contains(id)).findFirst();
    }

    private void close(Departure departure, Flow flow, Subflow subflow) {
        context.count(Counter.HANDED_OVER);
        commander.urge(flow.connectionId, subflow, PathControl.close(subflow.pathId().orElseThrow()), Optional.empty(),
                leftMs(departure));
    }

    private long leftMs(Departure departure) {
        return departure.pass.toMs() - context.schedule.nowMs();
    }
}
