package org.scmptcp.app;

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
import org.scmptcp.engine.operate.Account;
import org.scmptcp.engine.operate.Prospect;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Frame;

/** Asks the engine why flows go the way they do: one flow at a time, so that handshakes get their turn in between. */
final class Explanations {
    private final Desk desk;

    Explanations(Desk desk) {
        this.desk = desk;
    }

    Explanation of(String name) {
        Connection connection = desk.read(reports -> reports.connection(name));
        List<Account> accounts = connection.subflows().stream()
                .map(subflow -> desk.read(reports -> reports.explain(connection, subflow.ends()))).collect(toList());
        List<Route> routes = accounts.stream().flatMap(account -> account.current().stream()).map(Prospect::route)
                .collect(toList());
        String summary = Words.count(routes.size(), "subflow") + " with rules, on "
                + Words.count(routes.stream().map(Route::links).distinct().count(), "path") + ". "
                + connection.maxSubflows().map(most -> "The client allows " + Words.count(most, "subflow") + ".")
                        .orElse("The client announced no path info, so it runs no agent and cannot be asked for more.");
        return Explanation.of(Optional.of(connection.id()), summary, Lists.transform(accounts, this::translate));
    }

    Explanation of(String name, int srcPort) {
        return single(desk.read(
                reports -> reports.explain(reports.connection(name), reports.subflow(name, srcPort).ends())));
    }

    Explanation of(FlowId flow) {
        return single(desk.read(reports -> reports.explain(Translation.tuple(flow, Frame.UNTAGGED))));
    }

    private Explanation single(Account account) {
        return Explanation.of(account.connectionId(), account.summary(), List.of(translate(account)));
    }

    private FlowExplanation translate(Account account) {
        List<PathDecision> history = account.steps().stream().map(step -> PathDecision.of(
                desk.clock.timeMs(step.atMs()), step.label(), step.policy().toString(), Translation.path(step.route()),
                step.expectedBps(), Optional.of(step.limitingLink().toString()), step.reason()))
                .collect(toImmutableList());
        return FlowExplanation.builder().flow(Translation.flow(account.tuple())).connectionId(account.connectionId())
                .summary(account.summary()).plainCause(account.plainCause().map(Words::label))
                .decision(account.current().map(current -> Iterables.getLast(history))).history(history)
                .current(account.current().map(Explanations::option))
                .alternatives(account.alternatives().stream().map(Explanations::option).collect(toImmutableList()))
                .build();
    }

    private static PathOption option(Prospect prospect) {
        return PathOption.of(Translation.path(prospect.route()), prospect.delayMs(), prospect.availableBps(),
                prospect.limitingLink().toString(), prospect.shortest(), prospect.reason());
    }
}
