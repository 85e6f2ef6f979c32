package org.scmptcp.engine;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import com.google.common.hash.Hashing;
import java.util.Set;
import org.scmptcp.engine.wire.Tuple;

/** The nodes that run an engine, as one of them sees it. */
@AutoValue
public abstract class Cluster {
    public abstract String self();

    public abstract ImmutableList<String> nodes();

    public static Cluster of(String self, Set<String> nodes) {
        checkArgument(nodes.contains(self), "%s is not among %s", self, nodes);
        return new AutoValue_Cluster(self, ImmutableList.sortedCopyOf(nodes));
    }

    public static Cluster single(String self) {
        return of(self, Set.of(self));
    }

    /** The node to which a flow's packets go first. A v1 SYN has no token, so the tuple decides. */
    String home(Tuple tuple) {
        return nodes().get(Hashing.consistentHash(tuple.canonical().hashCode(), nodes().size()));
    }
}
