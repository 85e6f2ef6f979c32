package org.scmptcp.engine.plan;

import com.google.auto.value.AutoValue;

/** The loaded plan, and whether it applies now. */
@AutoValue
public abstract class PlanState {
    /** Where the present time lies in the plan. */
    public enum Stage { WAITING, IN_FORCE, EXPIRED }

    public abstract ContactPlan plan();

    /** The present time, on the plan's clock. */
    public abstract long nowMs();

    public static PlanState of(ContactPlan plan, long nowMs) {
        return new AutoValue_PlanState(plan, nowMs);
    }

    public final Stage stage() {
        return plan().covers(nowMs()) ? Stage.IN_FORCE : nowMs() < plan().startMs() ? Stage.WAITING : Stage.EXPIRED;
    }
}
