package org.scmptcp.engine.flow;

import java.util.Optional;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.Tuple;

/** Why the flows that were lately seen are plain TCP, or are not steered. Only explanations depend on it. */
public final class PlainCauses {
    private static final int LIMIT = 4096;

    private final BoundedTable<Tuple, PlainCause> causes = new BoundedTable<>(LIMIT);

    public void put(Tuple tuple, PlainCause cause) {
        causes.put(tuple.canonical(), cause);
    }

    public void remove(Tuple tuple) {
        causes.remove(tuple.canonical());
    }

    public Optional<PlainCause> get(Tuple tuple) {
        return causes.get(tuple.canonical());
    }
}
