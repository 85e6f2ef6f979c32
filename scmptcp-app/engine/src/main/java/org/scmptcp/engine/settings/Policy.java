package org.scmptcp.engine.settings;

import java.util.function.Function;
import org.scmptcp.engine.routing.DiversePolicy;
import org.scmptcp.engine.routing.EcmpPolicy;
import org.scmptcp.engine.routing.LbaPolicy;
import org.scmptcp.engine.routing.RoutingPolicy;
import org.scmptcp.engine.routing.ShortestPolicy;
import org.scmptcp.engine.utility.UtilityPolicy;

/** The routing policies that an operator can choose. */
public enum Policy {
    UTILITY(settings -> new UtilityPolicy(settings.delayBounds(), settings.get(Settings.MIN_GAIN))),
    LBA_ADJUST(Policy::lba),
    LBA(Policy::lba),
    SHORTEST(settings -> new ShortestPolicy()),
    ECMP(settings -> new EcmpPolicy()),
    K_SHORTEST(settings -> DiversePolicy.K_SHORTEST),
    DISJOINT(settings -> DiversePolicy.DISJOINT),
    SMOC(settings -> DiversePolicy.SMOC);

    private final Function<Settings, RoutingPolicy> factory;

    Policy(Function<Settings, RoutingPolicy> factory) {
        this.factory = factory;
    }

    private static RoutingPolicy lba(Settings settings) {
        return new LbaPolicy(settings.get(Settings.EXTRA_HOPS));
    }

    RoutingPolicy create(Settings settings) {
        return factory.apply(settings);
    }

    @Override
    public String toString() {
        return Setting.word(this);
    }
}
