package org.scmptcp.engine.settings;

import com.google.common.base.CaseFormat;
import java.util.Arrays;
import java.util.function.Function;
import org.scmptcp.engine.routing.DiversePolicy;
import org.scmptcp.engine.routing.EcmpPolicy;
import org.scmptcp.engine.routing.LbaPolicy;
import org.scmptcp.engine.routing.RoutingPolicy;
import org.scmptcp.engine.routing.ShortestPolicy;

/** The routing policies that an operator can choose. */
public enum Policy {
    LBA_ADJUST(Policy::lba, true),
    LBA(Policy::lba, false),
    SHORTEST(settings -> new ShortestPolicy(), false),
    ECMP(settings -> new EcmpPolicy(), false),
    K_SHORTEST(settings -> DiversePolicy.K_SHORTEST, false),
    DISJOINT(settings -> DiversePolicy.DISJOINT, false),
    SMOC(settings -> DiversePolicy.SMOC, false);

    private final Function<Settings, RoutingPolicy> factory;
    private final boolean adjusts;

    Policy(Function<Settings, RoutingPolicy> factory, boolean adjusts) {
        this.factory = factory;
        this.adjusts = adjusts;
    }

    private static RoutingPolicy lba(Settings settings) {
        return new LbaPolicy(settings.get(Settings.EXTRA_HOPS));
    }

    /** Tells whether live connections are rerouted as the load changes. Every policy repairs. */
    public boolean adjusts() {
        return adjusts;
    }

    static Policy parse(String text) {
        return Arrays.stream(values()).filter(policy -> policy.toString().equalsIgnoreCase(text)).findAny()
                .orElseThrow(() -> new IllegalArgumentException(
                        Setting.quote(text) + " is not one of " + Arrays.toString(values())));
    }

    RoutingPolicy create(Settings settings) {
        return factory.apply(settings);
    }

    @Override
    public String toString() {
        return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_HYPHEN, name());
    }
}
