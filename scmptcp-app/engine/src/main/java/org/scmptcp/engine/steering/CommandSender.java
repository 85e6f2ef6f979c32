package org.scmptcp.engine.steering;

import static com.google.common.collect.ImmutableListMultimap.toImmutableListMultimap;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Classifier;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Membership;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.network.PlanSchedule;
import org.scmptcp.engine.network.RecoveryPhase;
import org.scmptcp.engine.rules.Steering;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.PureAck;
import org.scmptcp.engine.wire.Segment;

/**
 * Delivers commands in mid-connection.
 *
 * <p>Data segments have no option space, and a steered flow never reaches the controller. So a subflow is tapped until
 * one segment for the recipient has been copied, and the command follows it in a pure ACK made from that. While the
 * connection is idle there is no such segment, and the command waits. A connection's commands go one at a time,
 * since a host ignores a counter below the last that it accepted. A handover cannot wait for that: while one of its
 * commands is waiting, all go together, in order, after the same segment.
 */
public final class CommandSender {
    private static final int MAX_ATTEMPTS = 5;
    private static final long FIRST_REPEAT_MS = 1000;
    private static final int MAX_COMMANDS_PER_CONNECTION = 8;
    private static final int MAX_COMMANDS = 1024;
    /** A policy's commands can wait, and leave room for those of handovers and operators. */
    private static final int MAX_OPTIONAL_COMMANDS = 256;
    /** Guesses, one per attempt, at how long a copy takes to come back as a command. */
    private static final int[] TURNAROUND_MS = {10, 50, 0, 200, 20};
    /** While a flow's rate is not known: half the window that a connection begins with. */
    private static final int FIRST_AHEAD_BYTES = 32_768;
    private static final int MAX_REPORTS = 8;
    private static final long REPORT_MS = 600_000;
    /** From the first join that an operator asked for to the last. TCP repeats a lost SYN after 1 s. */
    private static final long MORE_JOINS_MS = 2000;
    /** So many subflows that an operator has closed are listed for so long, to show the outcome. */
    private static final int MAX_JUST_CLOSED = 256;
    private static final long JUST_CLOSED_MS = 5000;

    private final Environment env;
    private final PlanSchedule schedule;
    private final RecoveryPhase phase;
    private final FlowTable flows;
    private final Connections connections;
    private final Pins pins;
    private final Steering steering;
    private final ListMultimap<String, PendingCommand> byConnection =
            MultimapBuilder.linkedHashKeys().arrayListValues().build();
    private final BoundedTable<PendingCommand, String> reports;
    private final BoundedTable<PendingCommand, PendingCommand> justClosed;

    public CommandSender(Environment env, PlanSchedule schedule, RecoveryPhase phase, FlowTable flows,
            Connections connections, Pins pins, Steering steering) {
        this.env = env;
        this.schedule = schedule;
        this.phase = phase;
        this.flows = flows;
        this.connections = connections;
        this.pins = pins;
        this.steering = steering;
        reports = env.table(MAX_REPORTS, REPORT_MS);
        justClosed = env.table(MAX_JUST_CLOSED, JUST_CLOSED_MS);
        env.everyTick(this::advanceAll);
    }

    /** Says why no command can be given about this subflow, if that is so. */
    public Optional<String> obstacle(Connection connection, Subflow subject) {
        if (connection.classIn(env.classes()).exclude()) {
            return Optional.of(Classifier.OBSTACLE);
        }
        if (subject.pathId().isEmpty()) {
            return Optional.of("it has no path id, so it is closed or its host runs no agent");
        }
        if (connection.clientKey().isEmpty() || connection.serverKey().isEmpty()) {
            return Optional.of("the connection's first handshake was not seen in full");
        }
        if (connection.commands() >= Command.MAX_COUNTER) {
            return Optional.of("the connection has used up its " + Command.MAX_COUNTER + " commands");
        }
        return byConnection.get(connection.id()).size() >= MAX_COMMANDS_PER_CONNECTION
                || byConnection.size() >= MAX_COMMANDS
                ? Optional.of("too many commands are waiting") : Optional.empty();
    }

    /** Issues an operator's command, to which there is no {@link #obstacle}. */
    public void order(
            String connectionId, Subflow subject, PathControl control, Optional<Integer> addressId, boolean backup) {
        issue(connectionId, subject, control, addressId, backup).byOperator = true;
    }

    private PendingCommand issue(
            String connectionId, Subflow subject, PathControl control, Optional<Integer> addressId, boolean backup) {
        Command command = Command.of(control, addressId, backup, connections.nextCommand(connectionId));
        PendingCommand pending = new PendingCommand(connectionId, subject, command, env.nowMs());
        byConnection.put(connectionId, pending);
        note(Type.COMMAND_ISSUED, pending, () -> "Issued " + pending + ".");
        env.count(control.opens() ? Counter.TOLD_TO_OPEN : Counter.TOLD_TO_CLOSE);
        return pending;
    }

    /** Issues a command that is of use only for the given time. The caller vouches for the other subflows. */
    public void urge(String connectionId, Subflow subject, PathControl control, Optional<Integer> addressId,
            long withinMs) {
        issue(connectionId, subject, control, addressId, false).lapsesAtMs = env.nowMs() + withinMs;
    }

    /** Issues a plain command, made from a flow's path id, unless there is an obstacle. Tells whether it did. */
    public boolean tryToIssue(Flow subject, IntFunction<PathControl> control) {
        Optional<Subflow> subflow = connections.subflowOf(subject)
                .filter(found -> obstacle(connections.of(subject).orElseThrow(), found).isEmpty())
                .filter(found -> byConnection.size() < MAX_OPTIONAL_COMMANDS && !subject.trafficClass().lowDelay())
                .filter(found -> control.apply(found.pathId().orElseThrow()).opens()
                        ? !found.deniesJoins() && !schedule.isEnding(found.ends())
                        : !pins.has(subject) && !lastsLongest(connections.of(subject).orElseThrow(), found));
        subflow.ifPresent(found -> issue(
                subject.connectionId(), found, control.apply(found.pathId().orElseThrow()), Optional.empty(), false));
        return subflow.isPresent();
    }

    /** A close of such a subflow would wait in vain, and meanwhile keep a handover from relying on it. */
    private boolean lastsLongest(Connection connection, Subflow subject) {
        long endMs = schedule.accessEndMs(subject.ends());
        return others(connection, subject).mapToLong(other -> schedule.accessEndMs(other.ends())).max()
                .orElse(endMs) < endMs;
    }

    /** Tells whether a policy could give one more connection all the commands that it may have. */
    public boolean hasSpareRoom() {
        return byConnection.size() + MAX_COMMANDS_PER_CONNECTION <= MAX_OPTIONAL_COMMANDS;
    }

    public boolean isBusy(String connectionId) {
        return byConnection.containsKey(connectionId);
    }

    public boolean isClosing(String connectionId, Subflow subject) {
        return closes(connectionId, subject).findAny().isPresent();
    }

    public boolean wasToldToClose(String connectionId, Subflow subject) {
        return closes(connectionId, subject).anyMatch(pending -> pending.attempts > 0);
    }

    private Stream<PendingCommand> closes(String connectionId, Subflow subject) {
        return byConnection.get(connectionId).stream()
                .filter(pending -> !pending.command.control().opens() && pending.subject.ends().equals(subject.ends()));
    }

    /** The connection's commands whose turn it is. */
    private List<PendingCommand> current(String connectionId) {
        List<PendingCommand> all = byConnection.get(connectionId);
        return List.copyOf(all.isEmpty() || all.stream().anyMatch(pending -> pending.lapsesAtMs != null)
                ? all : all.subList(0, 1));
    }

    /** Tells whether the connection has a subflow besides this one that is not closed or about to be. */
    public boolean hasOther(Connection connection, Subflow subject) {
        return others(connection, subject).findAny().isPresent();
    }

    /** The same for one that has rules. A close that waits for no proof of another's working needs that. */
    public boolean hasLiveOther(Connection connection, Subflow subject) {
        return others(connection, subject).anyMatch(Subflow::isLive);
    }

    private Stream<Subflow> others(Connection connection, Subflow subject) {
        Set<Ends> closing = byConnection.get(connection.id()).stream()
                .filter(pending -> !pending.command.control().opens())
                .map(pending -> pending.subject.ends()).collect(toSet());
        return connection.subflows().stream().filter(other -> !other.ends().equals(subject.ends())
                && !other.isDismissed() && !closing.contains(other.ends()));
    }

    /** The subflows that a connection's waiting commands are still to open. */
    public int joinsAskedOf(String connectionId) {
        return byConnection.get(connectionId).stream().mapToInt(PendingCommand::missingJoins).sum();
    }

    /** The subflows that have just ended at an operator's command, by connection. */
    public ListMultimap<String, Subflow> justClosed() {
        return justClosed.values().stream()
                .collect(toImmutableListMultimap(pending -> pending.connectionId, pending -> pending.subject));
    }

    public List<String> undelivered() {
        return reports.values();
    }

    /** Notes a proven join, which may be one that was asked for. */
    public void joined(Membership join) {
        for (PendingCommand pending : byConnection.get(join.connection.id())) {
            if (pending.command.control().opens() && pending.attempts > 0
                    && join.openedByServer == pending.subject.openedByServer() && pending.joins++ == 0) {
                pending.firstJoinAtMs = env.nowMs();
            }
        }
    }

    /** Notes that a subflow has ended, perhaps because it was told to. */
    public void ended(String connectionId, Ends subflow) {
        for (PendingCommand pending : List.copyOf(byConnection.get(connectionId))) {
            if (!pending.command.control().opens() && pending.subject.ends().equals(subflow)) {
                if (pending.attempts > 0) {
                    confirm(pending);
                }
                if (pending.byOperator) {
                    justClosed.put(pending, pending);
                }
                finish(pending);
            }
        }
    }

    /** Looks at a copy of a flow's segment, which a command may be able to follow. */
    public void offer(Flow flow, Direction direction, Segment segment) {
        if (isBusy(flow.connectionId())) {
            connections.subflowOf(flow).filter(carrier -> !mayBeGone(flow.connectionId(), carrier)).ifPresent(carrier ->
                    current(flow.connectionId()).forEach(pending -> offer(pending, flow, carrier, direction, segment)));
        }
    }

    /** A command would reach the host behind this subflow's own close, unless that was lost and is due again. */
    private boolean mayBeGone(String connectionId, Subflow carrier) {
        return closes(connectionId, carrier).anyMatch(pending -> pending.attempts > 0 && env.nowMs() < pending.dueAtMs);
    }

    private void offer(PendingCommand pending, Flow flow, Subflow carrier, Direction direction, Segment segment) {
        if (isDue(pending) && direction == pending.towardRecipient(carrier)) {
            // Before it has seen a DSS, Linux would take an ACK without one for a fallback to TCP.
            if (segment.options().hasDss() && isSafe(pending)) {
                send(pending, flow, direction, segment);
            } else if (!pending.tapped.isEmpty()) {
                pending.dueAtMs = env.nowMs() + FIRST_REPEAT_MS;
            }
            untap(pending);
        }
    }

    /** A close waits for as long as no other subflow is seen to work. */
    private boolean isSafe(PendingCommand pending) {
        return !isPointless(pending) && (pending.command.control().opens() || pending.lapsesAtMs != null
                || flows.hasWorkingSubflow(connections.get(pending.connectionId).orElseThrow(), pending.subject.ends(),
                        schedule, env.nowMs()));
    }

    private boolean isDue(PendingCommand pending) {
        return pending.joins == 0 && pending.attempts < MAX_ATTEMPTS && env.nowMs() >= pending.dueAtMs;
    }

    private void send(PendingCommand pending, Flow flow, Direction direction, Segment sample) {
        Connection connection = connections.of(flow).orElseThrow();
        if (needsNewCounter(pending) && connection.commands() < Command.MAX_COUNTER) {
            pending.command = Command.of(pending.command.control(), pending.command.addressId(),
                    pending.command.backup(), connections.nextCommand(pending.connectionId));
        }
        byConnection.get(pending.connectionId).forEach(other -> other.overtaken =
                other != pending && (other.overtaken || other.command.counter() < pending.command.counter()));
        byte[] option = pending.command.encode(connection.version(), connection.clientKey().orElseThrow(),
                connection.serverKey().orElseThrow(), pending.subject.openedByServer());
        double aheadBytes = sample.payloadBytes() == 0 ? 0 : flow.activity.dataRates().isEmpty()
                ? FIRST_AHEAD_BYTES : flow.activity.dataBps() / 8000 * TURNAROUND_MS[pending.attempts];
        steering.send(flow, direction, sample.frame().with(PureAck.after(sample, option, (int) aheadBytes)));
        env.count(Counter.COMMAND_SENT);
        if (pending.attempts == 0) {
            pending.firstSentAtMs = env.nowMs();
        }
        pending.dueAtMs = env.nowMs() + (FIRST_REPEAT_MS << pending.attempts++);
    }

    /**
     * Tells whether the host may ignore the command's counter without having obeyed it. Of commands that go together,
     * one may be lost and a later one obeyed. And an urgent close may come before the host knows that the next subflow
     * works, and be declined. An open that has been sent keeps its counter, since it must not be obeyed twice.
     */
    private static boolean needsNewCounter(PendingCommand pending) {
        return pending.attempts == 0 ? pending.overtaken
                : !pending.command.control().opens() && (pending.overtaken || pending.lapsesAtMs != null);
    }

    private void advanceAll() {
        // While the network is being found again, a join that a command causes could go unseen and stay plain TCP.
        if (!phase.isDiscovering()) {
            List.copyOf(byConnection.keySet()).forEach(connectionId -> current(connectionId).forEach(this::advance));
        }
    }

    private void advance(PendingCommand pending) {
        Optional<Connection> connection = connections.get(pending.connectionId);
        boolean moot = connection.isEmpty() || isPointless(pending);
        if (pending.attempts > 0 && hasTakenEffect(pending)) {
            confirm(pending);
            takeAsObeyed(pending);
        } else if (pending.joins > 0) {
            untap(pending);
        } else if (connection.isEmpty() || connection.get().classIn(env.classes()).exclude()) {
            finish(pending);
        } else if (pending.lapsesAtMs != null && (moot || env.nowMs() >= pending.lapsesAtMs)) {
            // A link may end before counters can show the effect. What is left on it, the handover reports.
            takeAsObeyed(pending);
        } else if (moot) {
            reportGivenUp(pending, "the connection's subflows have changed");
            takeAsObeyed(pending);
        } else if (pending.attempts == MAX_ATTEMPTS && env.nowMs() >= pending.dueAtMs) {
            reportGivenUp(pending, "it was sent " + MAX_ATTEMPTS + " times without effect. Check the host's agent");
            finish(pending);
        } else if (env.nowMs() - pending.issuedAtMs >= env.setting(Settings.COMMAND_TIMEOUT_S) * 1000L) {
            reportGivenUp(pending, "the connection, or the rest of it, stayed idle for longer than commandTimeoutS");
            takeAsObeyed(pending);
        } else if (isDue(pending) && isSafe(pending)) {
            tap(pending, connection.get());
        }
    }

    private void confirm(PendingCommand pending) {
        env.count(Counter.COMMAND_CONFIRMED);
        String outcome = pending.outcome();
        note(Type.COMMAND_CONFIRMED, pending, () -> outcome);
    }

    /** A subflow that was told to close may be gone, so no later close relies on it until it has carried data again. */
    private void takeAsObeyed(PendingCommand pending) {
        if (pending.attempts > 0 && !pending.command.control().opens()) {
            connections.closed(pending.connectionId, pending.subject);
        }
        finish(pending);
    }

    /** A closing subflow whose FINs were missed still falls silent. */
    private boolean hasTakenEffect(PendingCommand pending) {
        if (pending.command.control().opens()) {
            return pending.joins > 0 && (!pending.byOperator || pending.missingJoins() == 0
                    || env.nowMs() - pending.firstJoinAtMs >= MORE_JOINS_MS);
        }
        return flows.get(pending.subject.ends())
                .filter(flow -> flow.activity.activeAtMs() >= pending.firstSentAtMs && flow.activity.quietMs() > 0)
                .isPresent();
    }

    /** The path id may by now name another subflow, and the last subflow is never closed. */
    private boolean isPointless(PendingCommand pending) {
        return connections.get(pending.connectionId).filter(connection -> connection.subflow(pending.subject.ends())
                .filter(subject -> subject.pathId().equals(pending.subject.pathId())).isPresent()
                && (pending.command.control().opens() || hasOther(connection, pending.subject))).isEmpty();
    }

    /** Taps one busy subflow, the slowest first since it makes the fewest copies; or all, in haste or if none is. */
    private void tap(PendingCommand pending, Connection connection) {
        List<Flow> carriers = connection.subflows().stream()
                .filter(subflow -> subflow.state() == SubflowInfo.State.ACTIVE)
                .flatMap(subflow -> flows.get(subflow.ends()).stream()).collect(toList());
        List<Flow> busy = carriers.stream().filter(flow -> flow.activity.dataBps() > 0)
                .sorted(Comparator.comparingDouble(flow -> flow.activity.dataBps())).collect(toList());
        pending.tapped.retainAll(Set.copyOf(carriers));
        for (Flow flow : busy.isEmpty() || pending.lapsesAtMs != null
                ? carriers : List.of(busy.get(pending.attempts % busy.size()))) {
            steering.tap(flow, pending.towardRecipient(connections.subflowOf(flow).orElseThrow()));
            pending.tapped.add(flow);
        }
    }

    private void untap(PendingCommand pending) {
        pending.tapped.forEach(steering::untap);
        pending.tapped.clear();
    }

    private void reportGivenUp(PendingCommand pending, String cause) {
        env.count(Counter.COMMAND_UNDELIVERED);
        String report = "Gave up " + pending + ": " + cause + ".";
        reports.put(pending, report);
        note(Type.COMMAND_GIVEN_UP, pending, () -> report);
    }

    private void note(Type kind, PendingCommand pending, Supplier<String> message) {
        env.events().ofFlow(kind, pending.connectionId, pending.subject.ends().tuple(),
                pending.command.control().opens() ? "open" : "close", message);
    }

    private void finish(PendingCommand pending) {
        untap(pending);
        byConnection.remove(pending.connectionId, pending);
    }
}
