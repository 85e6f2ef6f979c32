package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** Gives a flow its first rules, and takes its last away. It is running on its plain route, and loses no packet. */
final class Pinner {
    static final long MAX_INSTALL_MS = 10_000;
    /** For the packets that are on a closed flow's route, on top of its delay. */
    static final long LINGER_MS = 1000;

    private final Context context;
    private final FlowTable flows;
    private final RuleBook ruleBook;
    private final PlainForwarder plain;
    /** The sets that are to follow the one which each flow awaits. */
    private final Map<Flow, Iterator<List<Rule>>> installing = new LinkedHashMap<>();

    Pinner(Context context, FlowTable flows, RuleBook ruleBook, PlainForwarder plain) {
        this.context = context;
        this.flows = flows;
        this.ruleBook = ruleBook;
        this.plain = plain;
    }

    void install(Flow flow) {
        install(flow, ruleBook.nextLevel(flow.ends.tuple()), List.of());
    }

    /**
     * For a flow that may have rules at the given level of which the dataplane knows nothing. These replace them.
     *
     * @param earlier the routes that such rules may have
     */
    void install(Flow flow, int leastLevel, List<Route> earlier) {
        flow.pin.level = Math.max(leastLevel, ruleBook.aboveKnown(flow.ends.tuple()));
        if (flow.pin.level > Rule.MAX_LEVEL) {
            fail(flow);
            return;
        }
        List<Rule> present = new ArrayList<>();
        for (Direction direction : Direction.values()) {
            Route way = flow.route.toward(direction);
            Stream.concat(context.shortestPaths().route(way.source(), way.target()).stream(),
                    earlier.stream().map(route -> route.toward(direction)))
                    .flatMap(route -> flow.rules(direction, route)).forEach(present::add);
        }
        installing.put(flow, Turns.order(present, flow.rules()).iterator());
        proceed(flow);
    }

    /** Replaces the rules of a flow whose frames turn out to be for another address in one direction. */
    void readdress(Flow flow, Direction direction, long dstMac) {
        boolean begun = !flow.pin.ruleSets().isEmpty();
        if (!begun || flow.pin.isComplete() && flow.pin.move == null && !flow.broken) {
            remove(flow, begun ? LINGER_MS : 0);
            flows.learnDstMac(flow, direction, dstMac);
            if (begun) {
                flow.activity.forgetReadings();
                install(flow);
            }
        }
    }

    void installed(Flow flow, long ruleSetId) {
        if (Objects.equals(flow.pin.awaited, ruleSetId)) {
            proceed(flow);
        }
    }

    private void proceed(Flow flow) {
        Iterator<List<Rule>> rest = installing.get(flow);
        flow.pin.installed = !rest.hasNext();
        flow.pin.awaited = rest.hasNext() ? ruleBook.install(flow, rest.next()) : null;
        flow.pin.awaitedSinceMs = context.nowMs();
        if (flow.pin.installed) {
            installing.remove(flow);
        }
    }

    void tick() {
        ruleBook.tick();
        installing.keySet().stream().filter(flow -> context.nowMs() - flow.pin.awaitedSinceMs >= MAX_INSTALL_MS)
                .collect(toList()).forEach(this::fail);
    }

    void remove(Flow flow) {
        remove(flow, 0);
    }

    /** Gives up the flow's rules now, and has them removed after so long. */
    void remove(Flow flow, long afterMs) {
        flow.pin.awaited = null;
        flow.pin.installed = false;
        flow.pin.move = null;
        flow.pin.tap = null;
        installing.remove(flow);
        flow.pin.ruleSets().forEach(set -> ruleBook.remove(set.id, set.copies ? 0 : afterMs));
    }

    void fail(Flow flow) {
        context.count(Counter.INSTALL_FAILED);
        flow.pin.failedAtMs = context.nowMs();
        remove(flow);
    }

    /** Sends a frame of our own from the flow's first switch, behind what the flow has sent. */
    void send(Flow flow, Direction direction, byte[] frame) {
        Route route = flow.route.toward(direction);
        if (flow.pin.isComplete()) {
            context.send(route.outPort(0), frame);
        } else {
            plain.forward(route.source(), route.target(), frame);
        }
    }
}
