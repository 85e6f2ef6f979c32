package org.scmptcp.engine.flow;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.operate.RouteChange.Cause;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Route;

class FlowHistoriesTest {
    @Test
    void earlierChangesGiveWayToNewerButNeverAFlowsLatest() {
        Link link = Graphs.link(1, 2);
        RouteChange change = RouteChange.of(0, Cause.OPENED, Policy.SHORTEST, false,
                Route.of(link.src(), List.of(), link.src()), 0, LinkName.of(link));
        FlowHistories histories = new FlowHistories(null);
        int limit = FlowHistories.MAX_EARLIER_CHANGES;
        List<FlowHistory> all = Stream.generate(() -> new FlowHistory(0)).limit(limit).collect(toList());
        all.forEach(history -> IntStream.range(0, 3).forEach(i -> histories.add(history, change)));
        assertEquals(List.of(1, 3, 2 * limit), List.of(all.get(0).changes().size(),
                Iterables.getLast(all).changes().size(), all.stream().mapToInt(each -> each.changes().size()).sum()));
    }
}
