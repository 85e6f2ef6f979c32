package org.scmptcp.engine.utility;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;

/**
 * Subflows of one transfer that can stand in for each other: they join the same two host ports, carry data the same
 * way, take what they get, and obey commands. Any other subflow has a lane to itself.
 */
final class Lane {
    /** The switches at which its data enters and leaves. */
    final int source;
    final int target;
    final boolean bothWays;
    final int[] access;
    /** The first of its observed subflows. */
    final ObservedSubflow like;
    /** Its observed subflows, and their places in the transfer. */
    final List<Candidate> observed = new ArrayList<>(1);
    final List<Integer> places = new ArrayList<>(1);
    /** A bit for each of its two host ports, among those of the transfer. */
    long ports;
    /** Those of its quickest path, and of its shortest. */
    double leastMs;
    int leastHops;

    private final NetworkModel model;
    private final Direction direction;

    Lane(NetworkModel model, ObservedSubflow like) {
        this.model = model;
        this.like = like;
        Route route = like.route();
        direction = like.ratesBps().containsKey(Direction.FORWARD) ? Direction.FORWARD : Direction.REVERSE;
        bothWays = like.ratesBps().size() > 1;
        source = model.topology.indexOf(direction == Direction.FORWARD ? route.source() : route.target());
        target = model.topology.indexOf(direction == Direction.FORWARD ? route.target() : route.source());
        access = new int[2 * like.ratesBps().size()];
        int count = 0;
        for (Direction each : like.ratesBps().keySet()) {
            for (LinkLoad link : model.load.access(route.source(), route.target(), each)) {
                access[count++] = model.access(link);
            }
        }
    }

    /** Tells whether its subflows may be closed, and more opened. More would only share an application's limit. */
    boolean isElastic() {
        return isElastic(like);
    }

    private static boolean isElastic(ObservedSubflow subflow) {
        return subflow.freedom() == ObservedSubflow.Freedom.COMMAND && Double.isInfinite(subflow.limitBps());
    }

    boolean isMovable() {
        return like.freedom() != ObservedSubflow.Freedom.NONE && Double.isFinite(leastMs);
    }

    boolean takes(ObservedSubflow subflow) {
        return isElastic() && isElastic(subflow) && subflow.route().source().equals(like.route().source())
                && subflow.route().target().equals(like.route().target())
                && subflow.ratesBps().keySet().equals(like.ratesBps().keySet());
    }

    Candidate observe(ObservedSubflow subflow, int place, int[] routeEdges) {
        int[] edges = new int[routeEdges.length];
        Arrays.setAll(edges, hop -> direction == Direction.FORWARD ? routeEdges[hop]
                : model.topology.edges().get(routeEdges[edges.length - 1 - hop]).reverseIndex());
        Candidate candidate = make(edges);
        candidate.observed = true;
        observed.add(candidate);
        places.add(place);
        model.include(candidate, Collections.max(subflow.ratesBps().values()), subflow.udp());
        return candidate;
    }

    /** A candidate on the given edges. It is an observed one if that has them, unless it is taken. */
    Candidate on(int[] edges, List<Candidate> taken) {
        for (Candidate candidate : observed) {
            if (Arrays.equals(candidate.resources, 0, candidate.hops, edges, 0, edges.length)
                    && !taken.contains(candidate)) {
                return candidate;
            }
        }
        return make(edges);
    }

    private Candidate make(int[] edges) {
        int[] resources = Arrays.copyOf(edges, edges.length * (bothWays ? 2 : 1) + access.length);
        System.arraycopy(access, 0, resources, edges.length, access.length);
        double delayMs = 0;
        for (int hop = 0; hop < edges.length; hop++) {
            Edge edge = model.topology.edges().get(edges[hop]);
            delayMs += edge.delayMs();
            if (bothWays) {
                resources[edges.length + access.length + hop] = edge.reverseIndex();
            }
        }
        return new Candidate(this, resources, edges.length, delayMs, observed.isEmpty() || like.unyielding()
                ? like.limitBps() : Windows.limitBps(like.limitBps(), observed.get(0).delayMs, delayMs));
    }

    /** The most that one of its subflows could carry. */
    double ceilingBps() {
        double bps = like.limitBps();
        for (int resource : access) {
            bps = Math.min(bps, model.capacityBps[resource]);
        }
        return bps;
    }

    Route route(Candidate candidate) {
        List<Link> links = Arrays.stream(candidate.resources, 0, candidate.hops)
                .mapToObj(edge -> model.topology.edges().get(edge).link()).collect(toList());
        return Route.of(like.route().source(), direction == Direction.FORWARD
                ? links : Lists.transform(Lists.reverse(links), Link::reversed), like.route().target());
    }

    /** What makes its observed subflows into these. A close and an open together are a move. */
    List<Change> changes(List<Candidate> wanted) {
        Iterator<Candidate> coming = wanted.stream().filter(each -> each.lane == this && !each.observed).iterator();
        List<Change> changes = new ArrayList<>();
        int staying = -1;
        for (int i = 0; i < observed.size(); i++) {
            if (wanted.contains(observed.get(i))) {
                staying = places.get(i);
            } else if (coming.hasNext()) {
                changes.add(Change.of(Change.Kind.MOVE, places.get(i), choice(coming.next())));
                staying = places.get(i);
            } else {
                changes.add(Change.of(Change.Kind.CLOSE, places.get(i), Choice.of(route(observed.get(i)), 0)));
            }
        }
        while (coming.hasNext()) {
            changes.add(Change.of(Change.Kind.OPEN, staying, choice(coming.next())));
        }
        return changes;
    }

    Choice choice(Candidate candidate) {
        return Choice.of(route(candidate), candidate.bps);
    }
}
