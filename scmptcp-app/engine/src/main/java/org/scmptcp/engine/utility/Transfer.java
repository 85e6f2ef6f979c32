package org.scmptcp.engine.utility;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import java.util.List;

/** A connection that carries data, or a plain TCP flow, as the controller observes it. */
@AutoValue
public abstract class Transfer {
    public abstract ImmutableList<Lane> lanes();

    /** How many more subflows its hosts would accept. */
    public abstract int spareLanes();

    /** The gain in utility that each change to it must bring. Infinite if it is to be left alone. */
    public abstract double changeCost();

    public static Transfer of(List<Lane> lanes, int spareLanes, double changeCost) {
        return new AutoValue_Transfer(ImmutableList.copyOf(lanes), spareLanes, changeCost);
    }
}
