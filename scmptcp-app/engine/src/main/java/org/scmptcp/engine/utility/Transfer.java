package org.scmptcp.engine.utility;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import java.util.List;

/** A connection that carries data, or a plain TCP or UDP flow, as the controller observes it. */
@AutoValue
public abstract class Transfer {
    public abstract ImmutableList<ObservedSubflow> subflows();

    /** What its logarithm is multiplied by in the objective. */
    public abstract double weight();

    /** How many more subflows its hosts would accept. */
    public abstract int spareSubflows();

    /** The gain in utility that each change to it must bring. Infinite if it is to be left alone. */
    public abstract double changeCost();

    public Transfer withChangeCost(double changeCost) {
        return of(subflows(), weight(), spareSubflows(), changeCost);
    }

    public static Transfer of(List<ObservedSubflow> subflows, double weight, int spareSubflows, double changeCost) {
        return new AutoValue_Transfer(ImmutableList.copyOf(subflows), weight, spareSubflows, changeCost);
    }
}
