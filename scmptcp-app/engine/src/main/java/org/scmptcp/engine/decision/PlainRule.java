package org.scmptcp.engine.decision;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;

/** What one switch, that of the output port, does with unsteered frames for a host. */
@AutoValue
public abstract class PlainRule {
    /** OpenFlow numbers ports from 1. */
    private static final long NO_PORT = 0;

    /** Which of the host's frames it takes. */
    public enum Takes {
        /** Those that come by a host port. */
        FROM_HOSTS,
        /** Those without a label, by whatever port. */
        UNLABELLED,
        /** Those whose label has run out. The host's own switch restores them, and treats them as unlabelled. */
        ARRIVED
    }

    public abstract Takes takes();

    /** By which labels name the host. */
    public abstract int hostId();

    /** Empty if the frame leaves as its host sent it. */
    public abstract Optional<Label> label();

    public abstract Port outPort();

    /** How many more of the host's switches with rules the frame meets. It is 0 in the host's own. */
    public abstract int turn();

    public static PlainRule of(Takes takes, int hostId, Optional<Label> label, Port outPort, int turn) {
        return new AutoValue_PlainRule(takes, hostId, label, outPort, turn);
    }

    /** Drops a host's unlabelled frames in one switch, which would otherwise flood them. */
    public static PlainRule dropAt(String switchId) {
        return of(Takes.UNLABELLED, 0, Optional.empty(), Port.of(switchId, NO_PORT), 1);
    }

    public boolean drops() {
        return outPort().number() == NO_PORT;
    }

    /** The id by which a host's rules name it, if a later engine could not tell that from its address. */
    public static Optional<Integer> unusualId(HostKey host, List<PlainRule> rules) {
        return rules.stream().findFirst().map(PlainRule::hostId)
                .filter(id -> id != 0 && id != Label.usualHostId(host.mac()));
    }

    /** Of a host's rules, one replaces another if this is equal. */
    public List<Object> place() {
        return List.of(outPort().switchId(), takes(), takes() == Takes.ARRIVED ? hostId() : 0);
    }
}
