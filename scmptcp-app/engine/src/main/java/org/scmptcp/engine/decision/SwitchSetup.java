package org.scmptcp.engine.decision;

import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.settings.Scope;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.PortVlans;

/**
 * What one switch must know apart from hosts and flows: what its ports lead to, and what to copy.
 *
 * <p>A port that is in none of the three sets is on probation, since it may be an undiscovered link. It is watched like
 * a host port, but the switch floods neither from it nor to it: the engine does that, and notices an echo.
 */
@AutoValue
public abstract class SwitchSetup {
    /** The time between the two halves of a roll call, and from the second to the next. */
    public static final int ROLL_CALL_S = 2;

    public abstract String switchId();

    /** They lead to hosts, and floods pass them both ways. */
    public abstract ImmutableSortedSet<Port> hostPorts();

    /** They lead to switches, and floods pass them both ways. */
    public abstract ImmutableSortedSet<Port> treePorts();

    /** They lead to switches, and no flood passes them. */
    public abstract ImmutableSortedSet<Port> blockedPorts();

    /** How labels name its links. The dataplane keeps the last one for {@code Engine.recover}. */
    public abstract Alphabet alphabet();

    /** Tells whether a port that is up is on probation, so that the engine needs a copy of each flood. */
    public abstract boolean copiesFloods();

    /** Tells whether a host is or may come at some port. If not, the switch needs no rules for copies. */
    public abstract boolean edge();

    /** Of the host ports that are no trunks. */
    public abstract ImmutableMap<Port, PortVlans> vlans();

    /** The flows that are watched. */
    public abstract Scope scope();

    /** Tells whether the engine wants a sample of the pings that hosts send. */
    public abstract boolean copiesPings();

    /** The most copies of handshakes, FINs and RSTs that one host port may cause in a second, or 0 for any number. */
    public abstract int portRate();

    /** The ports by which a VLAN's floods leave with its tag. A flood of no VLAN leaves them untagged. */
    public List<Port> taggedPorts(int vlan) {
        return Stream.concat(treePorts().stream(), hostPorts().stream())
                .filter(port -> !vlans().containsKey(port) || vlans().get(port).tagged().contains(vlan))
                .collect(toList());
    }

    /** The ports by which a VLAN's floods leave without a tag. */
    public List<Port> untaggedPorts(int vlan) {
        return hostPorts().stream().filter(port -> vlans().containsKey(port)
                && vlans().get(port).untagged().equals(Optional.of(vlan))
                && !vlans().get(port).tagged().contains(vlan)).collect(toList());
    }

    public static Builder builder() {
        return new AutoValue_SwitchSetup.Builder().alphabet(Alphabet.EMPTY).copiesPings(false);
    }

    /** Builds a setup. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder switchId(String id);

        public abstract Builder hostPorts(Set<Port> ports);

        public abstract Builder treePorts(Set<Port> ports);

        public abstract Builder blockedPorts(Set<Port> ports);

        public abstract Builder alphabet(Alphabet alphabet);

        public abstract Builder copiesFloods(boolean copies);

        public abstract Builder edge(boolean edge);

        public abstract Builder vlans(Map<Port, PortVlans> vlans);

        public abstract Builder scope(Scope scope);

        public abstract Builder copiesPings(boolean copies);

        public abstract Builder portRate(int perS);

        public abstract SwitchSetup build();
    }
}
