package org.scmptcp.app.service;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import org.scmptcp.api.Explanation;
import org.scmptcp.api.FlowExplanation;
import org.scmptcp.api.FlowId;
import org.scmptcp.api.PathDecision;
import org.scmptcp.api.PathOption;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.operate.FlowReport;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Frame;

/** Asks the engine why flows go the way they do: one flow at a time, so that handshakes get their turn in between. */
final class Explanations {
    private final EngineAccess access;
    private final Prose prose;

    Explanations(EngineAccess access) {
        this.access = access;
        prose = access.prose();
    }

    Explanation of(String name) {
        Connection connection = access.read(reports -> reports.connection(name));
        List<FlowReport> flows = connection.subflows().stream()
                .map(subflow -> access.read(reports -> reports.explain(connection, subflow.ends()))).collect(toList());
        List<Route> routes = flows.stream().flatMap(flow -> flow.current().stream()).map(FlowReport.Candidate::route)
                .collect(toList());
        String summary = Words.count(routes.size(), "subflow") + " with rules, on "
                + Words.count(routes.stream().map(Route::links).distinct().count(), "path") + ". "
                + connection.maxSubflows().map(most -> "The client allows " + Words.count(most, "subflow") + ".")
                        .orElse("The client announced no path info, so it runs no agent and cannot be asked for more.");
        return Explanation.of(Optional.of(connection.id()), summary, Lists.transform(flows, this::translate));
    }

    Explanation of(String name, int srcPort) {
        return single(access.read(
                reports -> reports.explain(reports.connection(name), reports.subflow(name, srcPort).ends())));
    }

    Explanation of(FlowId id) {
        return single(access.read(reports -> reports.explain(Translation.tuple(id, Frame.UNTAGGED))));
    }

    private Explanation single(FlowReport flow) {
        return Explanation.of(flow.connectionId(), prose.apply(flow.summary()), List.of(translate(flow)));
    }

    private FlowExplanation translate(FlowReport flow) {
        List<PathDecision> history = flow.changes().stream().map(change -> PathDecision.of(
                access.clock.timeMs(change.atMs()), change.label(), change.policy().toString(),
                Translation.path(change.route()), change.expectedBps(), Optional.of(change.limitingLink().toString()),
                prose.apply(change.reason()))).collect(toImmutableList());
        return FlowExplanation.builder().flow(Translation.flow(flow.tuple())).connectionId(flow.connectionId())
                .summary(prose.apply(flow.summary())).plainCause(flow.plainCause().map(Words::label))
                .trafficClass(flow.trafficClass().label())
                .decision(flow.current().map(current -> Iterables.getLast(history))).history(history)
                .current(flow.current().map(this::option))
                .alternatives(flow.alternatives().stream().map(this::option).collect(toImmutableList()))
                .build();
    }

    private PathOption option(FlowReport.Candidate candidate) {
        return PathOption.of(Translation.path(candidate.route()), candidate.delayMs(), candidate.availableBps(),
                candidate.limitingLink().toString(), candidate.price(), candidate.shortest(),
                prose.apply(candidate.reason()));
    }
}
