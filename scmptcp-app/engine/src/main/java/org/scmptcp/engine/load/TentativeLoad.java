package org.scmptcp.engine.load;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Route;

/** The load that flows would bring if they turned out to be real. Nobody sees it who does not ask. */
public final class TentativeLoad {
    private final LoadModel model;
    private final Map<LinkLoad, Sum> sums = new HashMap<>();

    public TentativeLoad(LoadModel model) {
        this.model = model;
    }

    /** Adds a flow, and returns what takes it off again. That may be run more than once. */
    public Runnable add(Route route, Set<Direction> directions, double expectedBps) {
        List<LinkLoad> links = new ArrayList<>();
        directions.forEach(direction -> links.addAll(model.along(route, direction)));
        links.forEach(link -> change(link, 1, expectedBps));
        return () -> {
            links.forEach(link -> change(link, -1, -expectedBps));
            links.clear();
        };
    }

    /** Answers a question as if the flows were real. The question must leave no placement behind. */
    public <T> T supposing(Supplier<T> question) {
        List<Runnable> undoings = new ArrayList<>(sums.size());
        sums.forEach((link, sum) -> undoings.add(link.suppose(sum.flows, sum.bps)));
        try {
            return question.get();
        } finally {
            undoings.forEach(Runnable::run);
        }
    }

    private void change(LinkLoad link, int flows, double bps) {
        Sum sum = sums.computeIfAbsent(link, key -> new Sum());
        sum.flows += flows;
        sum.bps += bps;
        if (sum.flows == 0) {
            sums.remove(link);
        }
    }

    private static final class Sum {
        int flows;
        double bps;
    }
}
