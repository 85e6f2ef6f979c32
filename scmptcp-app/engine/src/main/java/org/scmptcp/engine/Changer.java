package org.scmptcp.engine;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.utility.Change;
import org.scmptcp.engine.wire.PathControl;

/** Carries out what a search has found for one transfer. */
final class Changer {
    private final Context context;
    private final Survey survey;
    private final Moves moves;
    private final Commander commander;
    private final Widener widener;

    Changer(Context context, Survey survey, Moves moves, Commander commander, Widener widener) {
        this.context = context;
        this.survey = survey;
        this.moves = moves;
        this.commander = commander;
        this.widener = widener;
    }

    boolean hasRoom() {
        return moves.hasSpareRoom();
    }

    /** Does nothing if the transfer has changed since it was described, or a new route can no longer be taken. */
    void carryOut(Survey.Subject subject, Collection<Change> changes) {
        if (!survey.isUnchanged(subject) || !changes.stream().allMatch(
                change -> change.kind() == Change.Kind.CLOSE || context.topology().admits(change.choice().route()))) {
            return;
        }
        int subflows = subject.flows.size();
        ListMultimap<Flow, Choice> opens = MultimapBuilder.linkedHashKeys().arrayListValues().build();
        List<Flow> closes = new ArrayList<>();
        for (Change change : changes) {
            Flow flow = subject.flows.get(change.lane());
            if (change.kind() == Change.Kind.MOVE) {
                moves.ask(flow, RouteChange.Cause.POLICY, change.choice());
            } else if (change.kind() == Change.Kind.OPEN) {
                opens.put(flow, change.choice());
            } else {
                closes.add(flow);
            }
        }
        for (Flow like : opens.keySet()) {
            subflows += widener.open(like, opens.get(like)) ? opens.get(like).size() : 0;
        }
        for (Flow flow : closes) {
            subflows -= commander.tryToIssue(flow, PathControl::close) ? 1 : 0;
        }
        subject.record.changed(subflows);
    }
}
