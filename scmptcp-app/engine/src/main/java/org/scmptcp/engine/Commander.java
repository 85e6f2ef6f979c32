package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.scmptcp.api.ScmptcpEvent.Type.COMMAND_CONFIRMED;
import static org.scmptcp.api.ScmptcpEvent.Type.COMMAND_GIVEN_UP;
import static org.scmptcp.api.ScmptcpEvent.Type.COMMAND_ISSUED;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.scmptcp.api.ScmptcpEvent;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.PureAck;
import org.scmptcp.engine.wire.Segment;

/**
 * Delivers commands in mid-connection.
 *
 * <p>Data segments have no option space, and a pinned flow never reaches the controller. So a subflow is tapped until
 * one segment for the recipient has been copied, and the command follows it in a pure ACK made from that. While the
 * connection is idle there is no such segment, and the command waits. A connection's commands go one at a time,
 * since a host ignores a counter below the last that it accepted. A handover cannot wait for that: while one of its
 * commands is waiting, all go together, in order, after the same segment.
 */
final class Commander {
    private static final int MAX_ATTEMPTS = 5;
    private static final long FIRST_REPEAT_MS = 1000;
    private static final int MAX_ORDERS_PER_CONNECTION = 8;
    private static final int MAX_ORDERS = 1024;
    /** A policy's commands can wait, and leave room for those of handovers and operators. */
    private static final int MAX_OPTIONAL_ORDERS = 256;
    /** Guesses, one per attempt, at how long a copy takes to come back as a command. */
    private static final int[] TURNAROUND_MS = {10, 50, 0, 200, 20};
    /** While a flow's rate is not known: half the window that a connection begins with. */
    private static final int FIRST_AHEAD_BYTES = 32_768;
    private static final int MAX_REPORTS = 8;
    private static final long REPORT_MS = 600_000;

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Steering steering;
    private final Taps taps;
    private final ListMultimap<String, Order> orders = MultimapBuilder.linkedHashKeys().arrayListValues().build();
    private final Recent<Order, String> reports = new Recent<>(MAX_REPORTS);

    Commander(Context context, FlowTable flows, Connections connections, Steering steering, Taps taps) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.steering = steering;
        this.taps = taps;
    }

    /** Says why no command can be given about this subflow, if that is so. */
    Optional<String> obstacle(Connection connection, Subflow subject) {
        if (subject.pathId().isEmpty()) {
            return Optional.of("it has no path id, so it is closed or its host runs no agent");
        }
        if (connection.clientKey().isEmpty() || connection.serverKey().isEmpty()) {
            return Optional.of("the connection's first handshake was not seen in full");
        }
        if (connection.commands() >= Command.MAX_COUNTER) {
            return Optional.of("the connection has used up its " + Command.MAX_COUNTER + " commands");
        }
        return orders.get(connection.id()).size() >= MAX_ORDERS_PER_CONNECTION || orders.size() >= MAX_ORDERS
                ? Optional.of("too many commands are waiting") : Optional.empty();
    }

    /** Issues a command to which there is no {@link #obstacle}. */
    Order issue(
            String connectionId, Subflow subject, PathControl control, Optional<Integer> addressId, boolean backup) {
        Command command = Command.of(control, addressId, backup, connections.nextCommand(connectionId));
        Order order = new Order(connectionId, subject, command, context.nowMs());
        orders.put(connectionId, order);
        note(COMMAND_ISSUED, order, () -> "Issued " + order + ".");
        context.count(control.opens() ? Counter.TOLD_TO_OPEN : Counter.TOLD_TO_CLOSE);
        return order;
    }

    /** Issues a command that is of use only for the given time. The caller vouches for the other subflows. */
    void urge(String connectionId, Subflow subject, PathControl control, Optional<Integer> addressId, long withinMs) {
        issue(connectionId, subject, control, addressId, false).lapsesAtMs = context.nowMs() + withinMs;
    }

    /** Issues a plain command, made from a flow's path id, unless there is an obstacle. Tells whether it did. */
    boolean tryToIssue(Flow subject, IntFunction<PathControl> control) {
        Optional<Subflow> subflow = connections.subflowOf(subject)
                .filter(found -> obstacle(connections.of(subject).orElseThrow(), found).isEmpty())
                .filter(found -> orders.size() < MAX_OPTIONAL_ORDERS)
                .filter(found -> control.apply(found.pathId().orElseThrow()).opens()
                        ? !found.deniesJoins() && !context.schedule.isEnding(found.ends())
                        : !subject.fixed && !lastsLongest(connections.of(subject).orElseThrow(), found));
        subflow.ifPresent(found -> issue(
                subject.connectionId, found, control.apply(found.pathId().orElseThrow()), Optional.empty(), false));
        return subflow.isPresent();
    }

    /** A close of such a subflow would wait in vain, and meanwhile keep a handover from relying on it. */
    private boolean lastsLongest(Connection connection, Subflow subject) {
        long endMs = context.schedule.accessEndMs(subject.ends());
        return others(connection, subject).mapToLong(other -> context.schedule.accessEndMs(other.ends())).max()
                .orElse(endMs) < endMs;
    }

    boolean isBusy(String connectionId) {
        return orders.containsKey(connectionId);
    }

    boolean isClosing(String connectionId, Subflow subject) {
        return closes(connectionId, subject).findAny().isPresent();
    }

    boolean wasToldToClose(String connectionId, Subflow subject) {
        return closes(connectionId, subject).anyMatch(order -> order.attempts > 0);
    }

    private Stream<Order> closes(String connectionId, Subflow subject) {
        return orders.get(connectionId).stream()
                .filter(order -> !order.command.control().opens() && order.subject.ends().equals(subject.ends()));
    }

    /** The connection's commands whose turn it is. */
    private List<Order> current(String connectionId) {
        List<Order> all = orders.get(connectionId);
        return List.copyOf(all.isEmpty() || all.stream().anyMatch(order -> order.lapsesAtMs != null)
                ? all : all.subList(0, 1));
    }

    /** Tells whether the connection has a subflow besides this one that is not closed or about to be. */
    boolean hasOther(Connection connection, Subflow subject) {
        return others(connection, subject).findAny().isPresent();
    }

    private Stream<Subflow> others(Connection connection, Subflow subject) {
        Set<Ends> closing = orders.get(connection.id()).stream().filter(order -> !order.command.control().opens())
                .map(order -> order.subject.ends()).collect(toSet());
        return connection.subflows().stream().filter(other -> !other.ends().equals(subject.ends())
                && other.state() != SubflowInfo.State.REFUSED && !closing.contains(other.ends()));
    }

    List<String> undelivered() {
        return reports.values();
    }

    /** Notes a proven join, which may be one that was asked for. */
    void joined(Membership join) {
        orders.get(join.connection.id()).forEach(
                order -> order.obeyed |= order.command.control().opens() && order.attempts > 0
                        && join.openedByServer == order.subject.openedByServer());
    }

    /** Notes that a subflow has ended, perhaps because it was told to. */
    void ended(String connectionId, Ends subflow) {
        for (Order order : List.copyOf(orders.get(connectionId))) {
            if (!order.command.control().opens() && order.subject.ends().equals(subflow)) {
                if (order.attempts > 0) {
                    confirm(order);
                }
                finish(order);
            }
        }
    }

    /** Looks at a copy of a flow's segment, which a command may be able to follow. */
    void offer(Flow flow, Direction direction, Segment segment) {
        if (isBusy(flow.connectionId)) {
            connections.subflowOf(flow).filter(carrier -> !mayBeGone(flow.connectionId, carrier)).ifPresent(carrier ->
                    current(flow.connectionId).forEach(order -> offer(order, flow, carrier, direction, segment)));
        }
    }

    /** A command would reach the host behind this subflow's own close, unless that was lost and is due again. */
    private boolean mayBeGone(String connectionId, Subflow carrier) {
        return closes(connectionId, carrier).anyMatch(order -> order.attempts > 0 && context.nowMs() < order.dueAtMs);
    }

    private void offer(Order order, Flow flow, Subflow carrier, Direction direction, Segment segment) {
        if (isDue(order) && direction == order.towardRecipient(carrier)) {
            // Before it has seen a DSS, Linux would take an ACK without one for a fallback to TCP.
            if (segment.options().hasDss() && isSafe(order)) {
                send(order, flow, direction, segment);
            } else if (!order.tapped.isEmpty()) {
                order.dueAtMs = context.nowMs() + FIRST_REPEAT_MS;
            }
            untap(order);
        }
    }

    /** A close waits for as long as no other subflow is seen to work. */
    private boolean isSafe(Order order) {
        return !isPointless(order) && (order.command.control().opens() || order.lapsesAtMs != null
                || flows.hasWorkingSubflow(connections.get(order.connectionId).orElseThrow(), order.subject.ends(),
                        context));
    }

    private boolean isDue(Order order) {
        return order.attempts < MAX_ATTEMPTS && context.nowMs() >= order.dueAtMs;
    }

    private void send(Order order, Flow flow, Direction direction, Segment sample) {
        Connection connection = connections.of(flow).orElseThrow();
        // Of commands that go together, one may be lost and a later one obeyed. The host would ignore its counter for
        // good. So it gets a new one, unless it is an open that may have been obeyed already.
        if (order.overtaken && connection.commands() < Command.MAX_COUNTER
                && (order.attempts == 0 || !order.command.control().opens())) {
            order.command = Command.of(order.command.control(), order.command.addressId(), order.command.backup(),
                    connections.nextCommand(order.connectionId));
        }
        orders.get(order.connectionId).forEach(other -> other.overtaken =
                other != order && (other.overtaken || other.command.counter() < order.command.counter()));
        byte[] option = order.command.encode(connection.version(), connection.clientKey().orElseThrow(),
                connection.serverKey().orElseThrow(), order.subject.openedByServer());
        double aheadBytes = sample.payloadBytes() == 0 ? 0 : flow.activity.dataRates().isEmpty()
                ? FIRST_AHEAD_BYTES : flow.activity.dataBps() / 8000 * TURNAROUND_MS[order.attempts];
        steering.send(flow, direction, sample.frame().with(PureAck.after(sample, option, (int) aheadBytes)));
        context.count(Counter.COMMAND_SENT);
        if (order.attempts == 0) {
            order.firstSentAtMs = context.nowMs();
        }
        order.dueAtMs = context.nowMs() + (FIRST_REPEAT_MS << order.attempts++);
    }

    void tick() {
        reports.expire(context.nowMs() - REPORT_MS);
        List.copyOf(orders.keySet()).forEach(connectionId -> current(connectionId).forEach(this::advance));
    }

    private void advance(Order order) {
        Optional<Connection> connection = connections.get(order.connectionId);
        boolean moot = connection.isEmpty() || isPointless(order);
        if (order.attempts > 0 && hasTakenEffect(order)) {
            confirm(order);
            takeAsObeyed(order);
        } else if (connection.isEmpty()) {
            finish(order);
        } else if (order.lapsesAtMs != null && (moot || context.nowMs() >= order.lapsesAtMs)) {
            // A link may end before counters can show the effect. What is left on it, the handover reports.
            takeAsObeyed(order);
        } else if (moot) {
            giveUp(order, "the connection's subflows have changed");
        } else if (order.attempts == MAX_ATTEMPTS && context.nowMs() >= order.dueAtMs) {
            giveUp(order, "it was sent " + MAX_ATTEMPTS + " times without effect. Check the host's agent");
        } else if (context.nowMs() - order.issuedAtMs >= context.setting(Settings.COMMAND_TIMEOUT_S) * 1000L) {
            giveUp(order, "the connection, or the rest of it, stayed idle for longer than commandTimeoutS");
        } else if (isDue(order) && isSafe(order)) {
            tap(order, connection.get());
        }
    }

    private void confirm(Order order) {
        context.count(Counter.COMMAND_CONFIRMED);
        note(COMMAND_CONFIRMED, order, () -> "The host obeyed " + order + ".");
    }

    private void takeAsObeyed(Order order) {
        if (order.attempts > 0 && !order.command.control().opens()) {
            flows.get(order.subject.ends()).ifPresent(flow -> flow.refusedAtMs = context.nowMs());
            connections.refused(order.connectionId, order.subject.ends());
        }
        finish(order);
    }

    /** A closing subflow whose FINs were missed still falls silent. */
    private boolean hasTakenEffect(Order order) {
        return order.command.control().opens() ? order.obeyed : flows.get(order.subject.ends())
                .filter(flow -> flow.activity.activeAtMs() >= order.firstSentAtMs && flow.activity.quietMs() > 0)
                .isPresent();
    }

    /** The path id may by now name another subflow, and the last subflow is never closed. */
    private boolean isPointless(Order order) {
        return connections.get(order.connectionId).filter(connection -> connection.subflow(order.subject.ends())
                .filter(subject -> subject.pathId().equals(order.subject.pathId())).isPresent()
                && (order.command.control().opens() || hasOther(connection, order.subject))).isEmpty();
    }

    /** Taps one busy subflow, the slowest first since it makes the fewest copies; or all, in haste or if none is. */
    private void tap(Order order, Connection connection) {
        List<Flow> carriers = connection.subflows().stream()
                .filter(subflow -> subflow.state() == SubflowInfo.State.ACTIVE)
                .flatMap(subflow -> flows.get(subflow.ends()).stream()).collect(toList());
        List<Flow> busy = carriers.stream().filter(flow -> flow.activity.dataBps() > 0)
                .sorted(Comparator.comparingDouble(flow -> flow.activity.dataBps())).collect(toList());
        order.tapped.retainAll(Set.copyOf(carriers));
        for (Flow flow : busy.isEmpty() || order.lapsesAtMs != null
                ? carriers : List.of(busy.get(order.attempts % busy.size()))) {
            taps.add(flow, order.towardRecipient(connections.subflowOf(flow).orElseThrow()));
            order.tapped.add(flow);
        }
    }

    private void untap(Order order) {
        order.tapped.forEach(taps::remove);
        order.tapped.clear();
    }

    private void giveUp(Order order, String cause) {
        context.count(Counter.COMMAND_UNDELIVERED);
        String report = "Gave up " + order + ": " + cause + ".";
        reports.put(context.nowMs(), order, report);
        note(COMMAND_GIVEN_UP, order, () -> report);
        finish(order);
    }

    private void note(ScmptcpEvent.Type kind, Order order, Supplier<String> message) {
        context.events.ofFlow(kind, order.connectionId, order.subject.ends().tuple(),
                order.command.control().opens() ? "open" : "close", message);
    }

    private void finish(Order order) {
        untap(order);
        orders.remove(order.connectionId, order);
    }
}
