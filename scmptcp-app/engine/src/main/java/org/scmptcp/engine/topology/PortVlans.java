package org.scmptcp.engine.topology;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableSet;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.wire.Frame;

/** The VLANs that an operator has given a host port. A port without any is a trunk. */
@AutoValue
public abstract class PortVlans {
    public abstract ImmutableSet<Integer> tagged();

    /** The VLAN of its untagged frames, if it takes any. That is {@link Frame#UNTAGGED} if they belong to none. */
    public abstract Optional<Integer> untagged();

    public static PortVlans of(Set<Integer> tagged, Optional<Integer> untagged) {
        return new AutoValue_PortVlans(ImmutableSet.copyOf(tagged), untagged);
    }

    /** The VLAN that a frame with this tag, or without one, belongs to when it comes in. Empty if it is refused. */
    public Optional<Integer> admit(int tag) {
        return tag == Frame.UNTAGGED ? untagged() : Optional.of(tag).filter(tagged()::contains);
    }
}
