package org.scmptcp.engine.steering;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.Membership;
import org.scmptcp.engine.load.Placement;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.PathControl;

/** The routes that are kept, and counted as load, for the subflows that hosts have been asked for. */
final class Reservations {
    /** Long enough for a handshake over a slow path, with its SYN sent twice. */
    private static final long KEEP_MS = 5000;
    private static final long SWEEP_MS = 100;

    private final Environment env;
    private final Network network;
    /** By connection; at most {@link PathControl#MAX_COUNT} for each of its subflows. */
    private final ListMultimap<String, Reserved> kept = MultimapBuilder.linkedHashKeys().arrayListValues().build();
    private Topology checkedIn = Topology.EMPTY;

    Reservations(Environment env, Network network) {
        this.env = env;
        this.network = network;
        env.every(SWEEP_MS, this::expire);
    }

    void add(Flow origin, Membership member, Choice choice, Set<Direction> directions) {
        kept.put(member.connection.id(), new Reserved(origin, member.openedByServer, choice, directions));
    }

    boolean has(Membership member, Port source, Port target) {
        return between(member, source, target).isPresent();
    }

    Optional<Choice> take(Membership member, Port source, Port target) {
        Optional<Reserved> found = between(member, source, target);
        kept.get(member.connection.id()).removeIf(reserved -> reserved.releaseIf(reserved == found.orElse(null)));
        return found.map(reserved -> reserved.choice);
    }

    /** Drops those for the subflows which this flow was to ask for. */
    void cancel(Flow origin, String connectionId) {
        kept.get(connectionId).removeIf(reserved -> reserved.releaseIf(reserved.origin == origin));
    }

    void expire() {
        boolean changed = checkedIn != network.topology();
        checkedIn = network.topology();
        kept.values().removeIf(reserved -> reserved.releaseIf(
                env.nowMs() - reserved.atMs >= KEEP_MS || changed && !checkedIn.admits(reserved.choice.route())));
    }

    /** As seen from the member's opener. */
    Stream<Route> routes(Membership member) {
        return kept.get(member.connection.id()).stream()
                .map(reserved -> reserved.choice.route().toward(member.along(reserved.openedByServer)));
    }

    private Optional<Reserved> between(Membership member, Port source, Port target) {
        return kept.get(member.connection.id()).stream().filter(reserved -> {
            Route route = reserved.choice.route();
            return route.source().equals(source) && route.target().equals(target) && network.topology().admits(route);
        }).findFirst();
    }

    private final class Reserved {
        final Flow origin;
        final boolean openedByServer;
        final Choice choice;
        final Placement placement;
        final long atMs = env.nowMs();

        Reserved(Flow origin, boolean openedByServer, Choice choice, Set<Direction> directions) {
            this.origin = origin;
            this.openedByServer = openedByServer;
            this.choice = choice;
            placement = network.load().place(atMs, choice.route(), directions, choice.expectedBps());
        }

        boolean releaseIf(boolean condition) {
            if (condition) {
                placement.release();
            }
            return condition;
        }
    }
}
