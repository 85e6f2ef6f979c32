package org.scmptcp.engine.settings;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableSet;
import java.util.Set;
import org.scmptcp.engine.wire.Tuple;

/** The flows that are watched: either address in a prefix, and either port listed. Empty means any. */
@AutoValue
public abstract class Scope {
    public abstract ImmutableSet<Prefix> prefixes();

    public abstract ImmutableSet<Integer> ports();

    static Scope of(Set<Prefix> prefixes, Set<Integer> ports) {
        return new AutoValue_Scope(ImmutableSet.copyOf(prefixes), ImmutableSet.copyOf(ports));
    }

    public boolean contains(Tuple tuple) {
        return (ports().isEmpty() || ports().contains(tuple.srcPort()) || ports().contains(tuple.dstPort()))
                && (prefixes().isEmpty()
                        || prefixes().stream().anyMatch(p -> p.contains(tuple.src()) || p.contains(tuple.dst())));
    }
}
