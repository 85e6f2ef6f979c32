package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.utility.Windows;
import org.scmptcp.engine.wire.PathControl;

/**
 * Asks for more subflows where windows, not links, hold a connection back.
 *
 * <p>From outside, a full window looks like an application with no more to send. So it is tried: the subflows that
 * are held back are doubled, and again for as long as the rate rises with them.
 */
final class Widener {
    private final Context context;
    private final Connections connections;
    private final Planner planner;
    private final Commander commander;

    Widener(Context context, Connections connections, Planner planner, Commander commander) {
        this.context = context;
        this.connections = connections;
        this.planner = planner;
        this.commander = commander;
    }

    void consider(Survey.Subject subject) {
        List<Flow> limited = subject.flows.stream().filter(flow -> flow.appetite.isLimited()).collect(toList());
        int most = Math.min(subject.transfer.spareLanes(), limited.size());
        double bps = subject.flows.stream().mapToDouble(flow -> flow.appetite.bps()).sum();
        if (most == 0 || subject.flows.stream().anyMatch(flow -> flow.appetite.isInDoubt())
                || bps < subject.record.widenedFromBps * (1 + context.setting(Settings.MIN_GAIN))) {
            return;
        }
        Flow like = Collections.max(limited, Comparator.comparingDouble(this::roomBps));
        double eachBps = like.appetite.bps();
        int count = (int) Math.min(most, Math.round(roomBps(like) / eachBps));
        if (count > 0 && Windows.mayHoldBack(eachBps, context.topology().delayMs(like.route))
                && open(like, Collections.nCopies(count, Choice.of(like.route, eachBps)))) {
            subject.record.widenedFromBps = bps;
            subject.record.changed(subject.flows.size() + count);
        }
    }

    /** Asks for subflows like a flow, on the given routes, and tells whether the host could be asked. */
    boolean open(Flow like, List<Choice> choices) {
        boolean asked = commander.tryToIssue(like, pathId -> PathControl.open(pathId, choices.size()));
        if (asked) {
            Membership member = connections.membership(like).orElseThrow();
            choices.forEach(choice -> planner.reserve(like, member, choice, like.placement.ratesBps().keySet()));
        }
        return asked;
    }

    private double roomBps(Flow flow) {
        return context.load().roomBps(flow.route, flow.placement.ratesBps().keySet());
    }
}
