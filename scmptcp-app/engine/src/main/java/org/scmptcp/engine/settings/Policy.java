package org.scmptcp.engine.settings;

import java.util.function.Function;
import org.scmptcp.engine.routing.DiversePolicy;
import org.scmptcp.engine.routing.EcmpPolicy;
import org.scmptcp.engine.routing.LbaPolicy;
import org.scmptcp.engine.routing.RoutingPolicy;
import org.scmptcp.engine.routing.ShortestPolicy;
import org.scmptcp.engine.utility.UtilityPolicy;

/** The routing policies that are built in. */
public enum Policy implements PolicyName {
    UTILITY("Proportional fairness: opens, moves and closes subflows for the best rates of all connections",
            settings -> new UtilityPolicy(settings.delayBounds(), settings.get(Settings.MIN_GAIN))),
    LBA_ADJUST("Like lba, and later separates subflows that have come to share a bottleneck", Policy::lba),
    LBA("The widest path that shares no bottleneck with the connection's other subflows, chosen once", Policy::lba),
    SHORTEST("The plain route: fewest hops, then least delay", settings -> new ShortestPolicy()),
    ECMP("One of the paths of fewest hops, by a hash of the addresses and ports", settings -> new EcmpPolicy()),
    K_SHORTEST("The shortest path that no other subflow of the connection has", settings -> DiversePolicy.K_SHORTEST),
    DISJOINT("The shortest path that shares the fewest links with the connection's other subflows",
            settings -> DiversePolicy.DISJOINT),
    SMOC("The unused path that shares the fewest links with the connection's oldest subflow",
            settings -> DiversePolicy.SMOC);

    /** One line, for the lists of policies. */
    public final String description;

    private final Function<Settings, RoutingPolicy> factory;

    Policy(String description, Function<Settings, RoutingPolicy> factory) {
        this.description = description;
        this.factory = factory;
    }

    private static RoutingPolicy lba(Settings settings) {
        return new LbaPolicy(settings.get(Settings.EXTRA_HOPS));
    }

    RoutingPolicy create(Settings settings) {
        return factory.apply(settings);
    }

    @Override
    public Policy builtIn() {
        return this;
    }

    @Override
    public String toString() {
        return Setting.word(this);
    }
}
