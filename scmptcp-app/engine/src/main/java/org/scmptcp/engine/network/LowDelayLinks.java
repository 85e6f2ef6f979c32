package org.scmptcp.engine.network;

import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.util.BoundedTable;

/** Sets {@link LinkLoad#carriesLowDelay} on the links that such traffic uses, and clears it when that has gone. */
public final class LowDelayLinks {
    /** Longer than a walk through 100,000 flows, and than the pause between two pings. */
    public static final long LASTS_MS = 15_000;

    private final Network network;
    /** Bounded by the network. */
    private final BoundedTable<LinkLoad, LinkLoad> marked;

    public LowDelayLinks(Environment env, Network network) {
        this.network = network;
        marked = env.table(Integer.MAX_VALUE);
        env.everyTick(() -> marked.expire(LASTS_MS).forEach(link -> link.setCarriesLowDelay(false)));
    }

    /** Both ways, since a queue on the way back delays the answers. */
    public void mark(Route route) {
        mark(route, Direction.FORWARD);
        mark(route, Direction.REVERSE);
    }

    /** For traffic that is not steered. Its plain route back may be another. */
    public void markPlain(Port one, Port other) {
        network.shortestPaths().route(one, other).ifPresent(route -> mark(route, Direction.FORWARD));
        network.shortestPaths().route(other, one).ifPresent(route -> mark(route, Direction.FORWARD));
    }

    private void mark(Route route, Direction direction) {
        for (LinkLoad link : network.load().between(route, direction)) {
            link.setCarriesLowDelay(true);
            marked.put(link, link);
        }
    }
}
