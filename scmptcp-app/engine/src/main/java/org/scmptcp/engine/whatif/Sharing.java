package org.scmptcp.engine.whatif;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;

/** Gives subflows the rates of max-min fair sharing. */
final class Sharing {
    private Sharing() {
    }

    /** The same transfers with their predicted rates. */
    static List<TransferState> share(SupposedNetwork network, List<TransferState> transfers) {
        List<Map.Entry<SubflowState, Direction>> rising = new ArrayList<>();
        transfers.forEach(transfer -> transfer.subflows().forEach(
                subflow -> subflow.ratesBps().keySet().forEach(way -> rising.add(Map.entry(subflow, way)))));
        Map<Map.Entry<SubflowState, Direction>, Double> ratesBps = new HashMap<>();
        Map<LinkName, Double> leftBps = new HashMap<>();
        while (!rising.isEmpty()) {
            Map<LinkName, Integer> users = new HashMap<>();
            rising.forEach(each -> links(each).forEach(link -> users.merge(link, 1, Integer::sum)));
            Map<Map.Entry<SubflowState, Direction>, Double> mostBps = Maps.toMap(rising, each -> links(each).stream()
                    .mapToDouble(link -> leftBps.computeIfAbsent(link, network::openBps) / users.get(link))
                    .reduce(each.getKey().limitBps(), Math::min));
            double levelBps = mostBps.values().stream().min(Double::compare).orElseThrow();
            rising.stream().filter(each -> mostBps.get(each) <= levelBps).forEach(each -> {
                ratesBps.put(each, levelBps);
                links(each).forEach(link -> leftBps.merge(link, -levelBps, Double::sum));
            });
            rising.removeIf(ratesBps::containsKey);
        }
        return transfers.stream().map(transfer -> transfer.with(transfer.subflows().stream()
                .map(subflow -> subflow.carrying(
                        Maps.toMap(subflow.ratesBps().keySet(), way -> ratesBps.get(Map.entry(subflow, way)))))
                .collect(toList()))).collect(toList());
    }

    private static List<LinkName> links(Map.Entry<SubflowState, Direction> each) {
        return LinkName.along(each.getKey().route().toward(each.getValue()));
    }

    /** The same after the changes that the policy would make to running transfers. */
    static List<TransferState> settle(
            SupposedNetwork network, Settings settings, List<TransferState> transfers, BooleanSupplier outOfTime) {
        return share(network, transfers);
    }
}
