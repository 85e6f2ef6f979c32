package org.scmptcp.app;

import java.util.Optional;

/** A node's place in its cluster, for the parts that outlast its terms. */
interface Seat {
    /** The engine's, while this node leads. */
    Optional<EngineLoop> loop();

    boolean isClustered();
}
