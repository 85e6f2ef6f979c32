package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import java.util.List;

/** What an operator has ordered, and a restart must not undo. */
@AutoValue
public abstract class Standing {
    public static final Standing NONE = of(false, List.of(), List.of());

    public abstract boolean observing();

    public abstract List<PathPin> pins();

    public abstract List<Drain> drains();

    public static Standing of(boolean observing, List<PathPin> pins, List<Drain> drains) {
        return new AutoValue_Standing(observing, List.copyOf(pins), List.copyOf(drains));
    }
}
