package org.scmptcp.engine.decision;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Tuple;

/** One rule for one direction of a steered flow, in the switch of its output port. */
@AutoValue
public abstract class Rule {
    /** Of two rules with one match, the higher wins. So a new one never clashes with the one that it replaces. */
    public static final int LOW = 0;
    public static final int HIGH = 1;

    /** What a rule matches besides the flow's addresses and ports, and what it does before its output. */
    public enum Role {
        /** Takes the flow's frames from their host port, and puts the label on. The engine needs its byte counter. */
        ENTRY,
        /** The same above any entry, with a copy for the engine. */
        TAP,
        /** Takes frames whose label has run out on the way, and gives them the next. */
        RELAY,
        /** Takes frames whose label has run out at their last switch, and gives them their addresses and tag back. */
        EXIT;

        /** Tells whether such a rule starts frames on their way. The others serve the frames that it has started. */
        public boolean admits() {
            return this == ENTRY || this == TAP;
        }
    }

    public abstract Role role();

    public abstract int priority();

    public abstract Tuple tuple();

    /** As the hosts see it, like the next. */
    public abstract long srcMac();

    public abstract long dstMac();

    /** Of an entry or a tap. */
    public abstract Optional<Port> inPort();

    /** Of a relay or an exit. */
    public abstract Optional<LabelMatch> arrival();

    /** Empty where the frame leaves for its host. */
    public abstract Optional<Label> label();

    public abstract Port outPort();

    public static Builder builder() {
        return new AutoValue_Rule.Builder();
    }

    public abstract Builder toBuilder();

    /** Builds a rule. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder role(Role role);

        public abstract Builder priority(int priority);

        public abstract Builder tuple(Tuple tuple);

        public abstract Builder srcMac(long mac);

        public abstract Builder dstMac(long mac);

        public abstract Builder inPort(Port port);

        public abstract Builder arrival(LabelMatch match);

        public abstract Builder label(Label label);

        public abstract Builder outPort(Port port);

        public abstract Rule build();
    }
}
