package org.scmptcp.engine.steering;

import java.util.LinkedHashSet;
import java.util.Set;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.PathControl;

/** A command for a host, from its issue until its effect is seen or it is given up. */
final class PendingCommand {
    final String connectionId;
    /** The subflow that it names. */
    final Subflow subject;
    Command command;
    final long issuedAtMs;
    /** The flows that were tapped for it. */
    final Set<Flow> tapped = new LinkedHashSet<>();
    int attempts;
    long firstSentAtMs;
    long dueAtMs;
    /** How many of the joins that it asks for have come, and when the first did. */
    int joins;
    long firstJoinAtMs;
    /** Tells whether somebody waits to hear exactly what came of it. */
    boolean byOperator;
    /** Tells whether a higher counter than its own has been sent. */
    boolean overtaken;
    /** Set for a command that cannot wait, as at a handover. It lapses without a warning. */
    Long lapsesAtMs;

    PendingCommand(String connectionId, Subflow subject, Command command, long nowMs) {
        this.connectionId = connectionId;
        this.subject = subject;
        this.command = command;
        issuedAtMs = nowMs;
        dueAtMs = nowMs;
    }

    /** The way along a subflow that leads to the recipient, which is the host that opened the subject. */
    Direction towardRecipient(Subflow carrier) {
        return carrier.openedByServer() == subject.openedByServer() ? Direction.REVERSE : Direction.FORWARD;
    }

    /** How many more joins it asks for. */
    int missingJoins() {
        return command.control().opens() ? Math.max(0, command.control().count() - joins) : 0;
    }

    /** What was seen of its effect, in a sentence. */
    String outcome() {
        if (missingJoins() == 0) {
            return "The host obeyed " + this + ".";
        }
        return "The host " + (byOperator ? "opened only " + joins + " at " : "has begun to obey ") + this + ".";
    }

    @Override
    public String toString() {
        PathControl control = command.control();
        return "the command to " + (control.opens() ? "open " + control.count() + " more like " : "close ")
                + subject.ends().tuple() + " of connection " + connectionId;
    }
}
