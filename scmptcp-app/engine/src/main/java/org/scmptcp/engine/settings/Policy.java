package org.scmptcp.engine.settings;

import com.google.common.base.CaseFormat;
import java.util.Arrays;
import java.util.function.Function;
import org.scmptcp.engine.routing.LbaPolicy;
import org.scmptcp.engine.routing.RoutingPolicy;
import org.scmptcp.engine.routing.ShortestPolicy;

/** The routing policies that an operator can choose. */
public enum Policy {
    LBA(settings -> new LbaPolicy(settings.get(Settings.EXTRA_HOPS))),
    SHORTEST(settings -> new ShortestPolicy());

    private final Function<Settings, RoutingPolicy> factory;

    Policy(Function<Settings, RoutingPolicy> factory) {
        this.factory = factory;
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
