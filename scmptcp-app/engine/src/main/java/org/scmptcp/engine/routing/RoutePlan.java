package org.scmptcp.engine.routing;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import java.util.List;

/** A policy's answer. */
@AutoValue
public abstract class RoutePlan {
    public abstract Choice choice();

    /** Tells whether the subflow should be refused. It has a route all the same, since it may not be refusable. */
    public abstract boolean unwanted();

    /** Routes for further subflows between the same addresses. */
    public abstract ImmutableList<Choice> extras();

    /** The same plan, with each choice marked {@link Choice#byStandIn}. */
    public RoutePlan byStandIn() {
        return new AutoValue_RoutePlan(choice().asStandIns(), unwanted(),
                ImmutableList.copyOf(Lists.transform(extras(), Choice::asStandIns)));
    }

    public static RoutePlan of(Choice choice, List<Choice> extras) {
        return new AutoValue_RoutePlan(choice, false, ImmutableList.copyOf(extras));
    }

    public static RoutePlan refusing(Choice choice) {
        return new AutoValue_RoutePlan(choice, true, ImmutableList.of());
    }
}
