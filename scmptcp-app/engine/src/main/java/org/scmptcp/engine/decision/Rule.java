package org.scmptcp.engine.decision;

import com.google.auto.value.AutoValue;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Tuple;

/** Sends one direction of a flow from one port of a switch to another. */
@AutoValue
public abstract class Rule {
    public static final int MAX_LEVEL = 8999;

    public abstract Port inPort();

    public abstract long dstMac();

    public abstract Tuple tuple();

    public abstract Port outPort();

    /** Among rules with the same match, the highest level wins. So new rules never clash with those still leaving. */
    public abstract int level();

    /** Tells whether the flow enters the network here. The engine needs the byte counters of such rules only. */
    public abstract boolean ingress();

    /** Tells whether the flow leaves the network here. */
    public abstract boolean egress();

    /** Tells whether the engine gets a copy of each packet as well. */
    public abstract boolean copies();

    public static Rule of(
            Port inPort, long dstMac, Tuple tuple, Port outPort, int level, boolean ingress, boolean egress) {
        return new AutoValue_Rule(inPort, dstMac, tuple, outPort, level, ingress, egress, false);
    }

    /** A rule that overrides this one to take a sample. It is not counted as an ingress rule. */
    public Rule copying(int higherLevel) {
        return new AutoValue_Rule(inPort(), dstMac(), tuple(), outPort(), higherLevel, false, egress(), true);
    }
}
