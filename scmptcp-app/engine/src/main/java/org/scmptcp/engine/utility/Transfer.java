package org.scmptcp.engine.utility;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import java.util.List;

/** A connection that carries data, or a plain TCP flow, as the controller observes it. */
@AutoValue
public abstract class Transfer {
    public abstract ImmutableList<ObservedSubflow> subflows();

    /** How many more subflows its hosts would accept. */
    public abstract int spareSubflows();

    /** The gain in utility that each change to it must bring. Infinite if it is to be left alone. */
    public abstract double changeCost();

    public static Transfer of(List<ObservedSubflow> subflows, int spareSubflows, double changeCost) {
        return new AutoValue_Transfer(ImmutableList.copyOf(subflows), spareSubflows, changeCost);
    }
}
