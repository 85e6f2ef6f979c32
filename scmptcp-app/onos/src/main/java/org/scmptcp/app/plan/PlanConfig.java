package org.scmptcp.app.plan;

import java.util.function.Consumer;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.config.Config;

/** A contact plan, under {@code apps/org.scmptcp.app/contactPlan} in the network configuration. */
public final class PlanConfig extends Config<ApplicationId> {
    static final String KEY = "contactPlan";

    private final Consumer<PlanConfig> check;

    PlanConfig(Consumer<PlanConfig> check) {
        this.check = check;
    }

    /** Throws instead of returning false, since only then does ONOS tell the operator the cause. */
    @Override
    public boolean isValid() {
        check.accept(this);
        return true;
    }
}
