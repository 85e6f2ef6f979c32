package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.PathControl;

/**
 * The routes that are kept, and counted as load, for the subflows that hosts have been asked for. An unproven join only
 * borrows one, and those that it asks for are tentative.
 */
final class Reservations {
    /** Long enough for a handshake over a slow path, with its SYN sent twice. */
    private static final long KEEP_MS = 5000;

    private final Context context;
    /** By connection; at most {@link PathControl#MAX_COUNT} for each of its subflows and routed claims. */
    private final ListMultimap<String, Reserved> kept = MultimapBuilder.linkedHashKeys().arrayListValues().build();
    private Topology checkedIn = Topology.EMPTY;

    Reservations(Context context) {
        this.context = context;
    }

    void add(Flow origin, Membership member, Choice choice, Set<Direction> directions) {
        Reserved reserved = new Reserved(origin, member.openedByServer, choice, directions);
        reserved.load();
        kept.put(member.connection.id(), reserved);
    }

    /** For a proven subflow. If it must, it takes a route that is lent. */
    Optional<Choice> take(Membership member, Port source, Port target) {
        Optional<Reserved> found = between(member, source, target).filter(reserved -> !reserved.isTentative())
                .min(Comparator.comparing(Reserved::isLent));
        found.ifPresent(reserved -> {
            reserved.unload.run();
            kept.remove(member.connection.id(), reserved);
        });
        return found.map(reserved -> reserved.choice);
    }

    /** For an unproven join. The route stays reserved, and is free again if the join fails. */
    Optional<Choice> lend(Flow join, Membership member, Port source, Port target) {
        Optional<Reserved> found = between(member, source, target).filter(reserved -> !reserved.isLent()).findFirst();
        found.ifPresent(reserved -> reserved.borrower = join);
        return found.map(reserved -> reserved.choice);
    }

    List<Route> routesBetween(Membership member, Port source, Port target) {
        return between(member, source, target).filter(reserved -> !reserved.isTentative())
                .map(reserved -> reserved.choice.route()).collect(toList());
    }

    /** The join is proven. It uses up what it borrowed, and the first so many of its own reservations become real. */
    void confirm(Flow join, String connectionId, int room) {
        kept.get(connectionId).removeIf(reserved -> reserved.unloadIf(reserved.borrower == join));
        List<Reserved> own = kept.get(connectionId).stream().filter(each -> each.origin == join).collect(toList());
        for (int i = 0; i < own.size(); i++) {
            own.get(i).unload.run();
            if (i < room) {
                own.get(i).load();
            } else {
                kept.remove(connectionId, own.get(i));
            }
        }
    }

    /** Drops those for the subflows which this flow was to ask for. */
    void cancel(Flow origin, String connectionId) {
        kept.get(connectionId).removeIf(reserved -> reserved.unloadIf(reserved.origin == origin));
    }

    void expire() {
        boolean changed = checkedIn != context.topology();
        checkedIn = context.topology();
        kept.values().removeIf(reserved -> reserved.unloadIf(
                context.nowMs() - reserved.atMs >= KEEP_MS || changed && !checkedIn.admits(reserved.choice.route())));
    }

    /** The real ones, as seen from the member's opener. */
    Stream<Route> routes(Membership member) {
        return kept.get(member.connection.id()).stream().filter(reserved -> !reserved.isTentative())
                .map(reserved -> reserved.choice.route().toward(member.along(reserved.openedByServer)));
    }

    Stream<Route> tentativeRoutes(Membership member) {
        return kept.get(member.connection.id()).stream().filter(Reserved::isTentative)
                .map(reserved -> reserved.choice.route().toward(member.along(reserved.openedByServer)));
    }

    boolean isBorrowing(Flow join, String connectionId) {
        return kept.get(connectionId).stream().anyMatch(reserved -> reserved.borrower == join);
    }

    private Stream<Reserved> between(Membership member, Port source, Port target) {
        return kept.get(member.connection.id()).stream().filter(reserved -> {
            Route route = reserved.choice.route();
            return route.source().equals(source) && route.target().equals(target) && context.topology().admits(route);
        });
    }

    private final class Reserved {
        final Flow origin;
        final boolean openedByServer;
        final Choice choice;
        final Set<Direction> directions;
        final long atMs = context.nowMs();
        Runnable unload;
        Flow borrower;

        Reserved(Flow origin, boolean openedByServer, Choice choice, Set<Direction> directions) {
            this.origin = origin;
            this.openedByServer = openedByServer;
            this.choice = choice;
            this.directions = directions;
        }

        boolean isTentative() {
            return origin.claim != null;
        }

        boolean isLent() {
            return borrower != null && borrower.slot != Flow.NO_SLOT;
        }

        void load() {
            unload = isTentative() ? context.tentative.add(choice.route(), directions, choice.expectedBps())
                    : context.load().place(context.nowMs(), choice.route(), directions, choice.expectedBps())::release;
        }

        boolean unloadIf(boolean condition) {
            if (condition) {
                unload.run();
            }
            return condition;
        }
    }
}
