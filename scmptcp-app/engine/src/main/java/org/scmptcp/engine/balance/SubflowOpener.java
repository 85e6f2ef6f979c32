package org.scmptcp.engine.balance;

import static java.util.stream.Collectors.toList;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.Membership;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.steering.CommandSender;
import org.scmptcp.engine.steering.RoutePlanner;
import org.scmptcp.engine.utility.Windows;
import org.scmptcp.engine.wire.PathControl;

/**
 * Asks for more subflows where windows, not links, hold a connection back.
 *
 * <p>From outside, a full window looks like an application with no more to send. So it is tried: the subflows that
 * are held back are doubled, and again for as long as the data in flight grows with them. The rate would not do, since
 * it falls when the path gets longer.
 */
public final class SubflowOpener {
    private final Environment env;
    private final Network network;
    private final Connections connections;
    private final RoutePlanner planner;
    private final CommandSender commands;

    public SubflowOpener(Environment env, Network network, Connections connections, RoutePlanner planner,
            CommandSender commands) {
        this.env = env;
        this.network = network;
        this.connections = connections;
        this.planner = planner;
        this.commands = commands;
    }

    void consider(TransferDescriber.Subject subject) {
        List<Flow> limited = subject.flows.stream().filter(flow -> flow.demand.isLimited()).collect(toList());
        int most = Math.min(subject.transfer.spareSubflows(), limited.size());
        double bits = subject.flows.stream()
                .mapToDouble(flow -> Windows.inFlightBits(flow.demand.bps(), network.topology().delayMs(flow.route())))
                .sum();
        if (most == 0 || subject.flows.stream().anyMatch(flow -> flow.demand.isInDoubt())
                || bits < subject.record.widenedFromBits * (1 + env.setting(Settings.MIN_GAIN))) {
            return;
        }
        Flow like = Collections.max(limited, Comparator.comparingDouble(this::roomBps));
        double eachBps = like.demand.bps();
        int count = (int) Math.min(most, Math.round(roomBps(like) / eachBps));
        if (count > 0 && Windows.mayHoldBack(eachBps, network.topology().delayMs(like.route()))
                && open(like, Collections.nCopies(count, Choice.of(like.route(), eachBps)))) {
            subject.record.widenedFromBits = bits;
            subject.record.changed(subject.flows.size() + count);
        }
    }

    /** Asks for subflows like a flow, on the given routes, and tells whether the host could be asked. */
    boolean open(Flow like, List<Choice> choices) {
        boolean asked = commands.tryToIssue(like, pathId -> PathControl.open(pathId, choices.size()));
        if (asked) {
            Membership member = connections.membership(like).orElseThrow();
            choices.forEach(choice -> planner.reserve(like, member, choice, like.placement().ratesBps().keySet()));
        }
        return asked;
    }

    private double roomBps(Flow flow) {
        return network.load().roomBps(flow.route(), flow.placement().ratesBps().keySet());
    }
}
