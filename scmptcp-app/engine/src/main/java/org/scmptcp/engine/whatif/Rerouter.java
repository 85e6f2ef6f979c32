package org.scmptcp.engine.whatif;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.scmptcp.engine.load.Placement;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.routing.QuickestPolicy;
import org.scmptcp.engine.routing.RoutePlan;
import org.scmptcp.engine.routing.RouteRequest;
import org.scmptcp.engine.routing.RoutingPolicy;
import org.scmptcp.engine.routing.ShortestPolicy;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.PathControl;

/**
 * Asks a policy for routes in a supposed network, one subflow after another, as the engine would. Afterwards it takes
 * their load off the network again, and leaves only the marks of low-delay traffic.
 */
final class Rerouter {
    private final SupposedNetwork network;
    private final RoutingPolicy policy;
    /** Once it says so, the rest take the plain routes, which cost no search each. */
    private final BooleanSupplier outOfTime;
    private final Map<SubflowState, List<Placement>> placements = new IdentityHashMap<>();

    Rerouter(SupposedNetwork network, RoutingPolicy policy, BooleanSupplier outOfTime) {
        this.network = network;
        this.policy = policy;
        this.outOfTime = outOfTime;
    }

    /** Moves the subflows that must leave their routes, and drops those that have none to take. */
    List<TransferState> repair(List<TransferState> transfers) {
        if (transfers.stream().flatMap(transfer -> transfer.routes().stream()).noneMatch(network::mustLeave)) {
            return transfers;
        }
        transfers.forEach(transfer -> transfer.subflows().forEach(subflow -> place(transfer, subflow)));
        return unloading(transfers.stream().map(this::repair).collect(toList()));
    }

    private TransferState repair(TransferState transfer) {
        List<SubflowState> subflows = new ArrayList<>(transfer.subflows());
        for (int at = 0; at < subflows.size(); at++) {
            if (network.mustLeave(subflows.get(at).route())) {
                SubflowState leaving = subflows.remove(at);
                placements.remove(leaving).forEach(Placement::release);
                Optional<RoutePlan> plan = plan(transfer, leaving, subflows, 0);
                if (plan.isPresent()) {
                    subflows.add(at, take(transfer, leaving, plan.get().choice()));
                } else {
                    at--;
                }
            }
        }
        return subflows.size() == transfer.subflows().size() ? transfer.with(subflows) : transfer.sharedAmong(subflows);
    }

    /** Routes every transfer as if it were opened now, with the subflows that the policy would ask for. */
    List<TransferState> reopen(List<TransferState> transfers) {
        transfers.forEach(transfer -> transfer.subflows().stream().filter(this::isHeld)
                .forEach(subflow -> place(transfer, subflow)));
        return unloading(transfers.stream().map(this::reopen).collect(toList()));
    }

    private TransferState reopen(TransferState transfer) {
        List<SubflowState> own = hostsOwn(transfer);
        List<SubflowState> opened = new ArrayList<>();
        int spare = Math.min(transfer.maxSubflows(), Connection.MAX_SUBFLOWS) - own.size();
        for (SubflowState subflow : own) {
            if (isHeld(subflow)) {
                opened.add(subflow);
                continue;
            }
            Optional<RoutePlan> plan = plan(transfer, subflow, opened,
                    subflow.commandable() ? Ints.constrainToRange(spare, 0, PathControl.MAX_COUNT) : 0)
                    .filter(found -> !found.unwanted() || !subflow.commandable() || opened.isEmpty());
            if (plan.isPresent()) {
                opened.add(take(transfer, subflow, plan.get().choice()));
                plan.get().extras().forEach(extra -> opened.add(take(transfer, subflow, extra)));
                spare -= plan.get().extras().size();
            }
        }
        return transfer.sharedAmong(opened);
    }

    /** Hosts open one subflow for each pair of addresses. Where they take commands, any others were asked for. */
    private static List<SubflowState> hostsOwn(TransferState transfer) {
        Set<List<Object>> pairs = new HashSet<>();
        return transfer.subflows().stream()
                .filter(subflow -> pairs.add(List.of(subflow.ends().tuple().src(), subflow.ends().tuple().dst()))
                        || !subflow.commandable() || subflow.pinned())
                .collect(toList());
    }

    private boolean isHeld(SubflowState subflow) {
        return subflow.pinned() && !network.mustLeave(subflow.route());
    }

    private Optional<RoutePlan> plan(
            TransferState transfer, SubflowState subflow, List<SubflowState> siblings, int spare) {
        Route old = subflow.route();
        if (!network.topology().hostPorts().containsAll(List.of(old.source(), old.target()))) {
            return Optional.empty();
        }
        Set<Direction> busy = transfer.ratesBps().keySet();
        RouteRequest request = RouteRequest.of(old.source(), old.target(),
                busy.isEmpty() ? EnumSet.allOf(Direction.class) : busy,
                Lists.transform(siblings, SubflowState::route), spare).withTuple(subflow.ends().tuple());
        RoutingPolicy asked = transfer.trafficClass().lowDelay() ? new QuickestPolicy() : policy;
        return (outOfTime.getAsBoolean() ? new ShortestPolicy() : asked)
                .plan(request.withWeight(transfer.trafficClass().weight()), network);
    }

    private SubflowState take(TransferState transfer, SubflowState like, Choice choice) {
        SubflowState taken = like.on(choice.route())
                .carrying(Maps.transformValues(like.ratesBps(), bps -> choice.expectedBps()));
        place(transfer, taken);
        return taken;
    }

    private List<TransferState> unloading(List<TransferState> routed) {
        placements.values().forEach(each -> each.forEach(Placement::release));
        placements.clear();
        return routed;
    }

    private void place(TransferState transfer, SubflowState subflow) {
        if (transfer.trafficClass().lowDelay()) {
            for (Direction direction : Direction.values()) {
                network.load().between(subflow.route(), direction).forEach(link -> link.setCarriesLowDelay(true));
            }
        }
        placements.put(subflow, subflow.ratesBps().entrySet().stream().map(rate -> network.load()
                .place(network.nowMs(), subflow.route(), Set.of(rate.getKey()), rate.getValue())).collect(toList()));
    }
}
