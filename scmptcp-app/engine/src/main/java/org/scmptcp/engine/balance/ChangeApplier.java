package org.scmptcp.engine.balance;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.util.Collection;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.RouteChange;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.steering.CommandSender;
import org.scmptcp.engine.steering.MoveQueue;
import org.scmptcp.engine.utility.Change;
import org.scmptcp.engine.wire.PathControl;

/** Carries out what a search has found for one transfer. */
public final class ChangeApplier {
    private final Network network;
    private final CommandSender commands;
    private final MoveQueue moves;
    private final TransferDescriber describer;
    private final SubflowOpener opener;

    public ChangeApplier(Network network, CommandSender commands, MoveQueue moves, TransferDescriber describer,
            SubflowOpener opener) {
        this.network = network;
        this.commands = commands;
        this.moves = moves;
        this.describer = describer;
        this.opener = opener;
    }

    boolean hasRoom() {
        return moves.hasSpareRoom() && commands.hasSpareRoom();
    }

    /** Does nothing if the transfer has changed since it was described, or a new route can no longer be taken. */
    void carryOut(TransferDescriber.Subject subject, Collection<Change> changes) {
        if (!describer.isUnchanged(subject) || !changes.stream().allMatch(
                change -> change.kind() == Change.Kind.CLOSE || network.topology().admits(change.choice().route()))) {
            return;
        }
        int subflows = subject.flows.size();
        ListMultimap<Flow, Choice> opens = MultimapBuilder.linkedHashKeys().arrayListValues().build();
        for (Change change : changes) {
            Flow flow = subject.flows.get(change.subflow());
            if (change.kind() == Change.Kind.MOVE) {
                moves.ask(flow, RouteChange.Cause.POLICY, change.choice());
            } else if (change.kind() == Change.Kind.OPEN) {
                opens.put(flow, change.choice());
            } else {
                subflows -= commands.tryToIssue(flow, PathControl::close) ? 1 : 0;
            }
        }
        for (Flow like : opens.keySet()) {
            subflows += opener.open(like, opens.get(like)) ? opens.get(like).size() : 0;
        }
        subject.record.changed(subflows);
    }
}
