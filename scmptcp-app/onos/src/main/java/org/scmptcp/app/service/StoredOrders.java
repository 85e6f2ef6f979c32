package org.scmptcp.app.service;

import com.google.auto.value.AutoValue;
import java.util.List;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.Pin;

/** What an operator has ordered, and a restart must not undo. */
@AutoValue
public abstract class StoredOrders {
    public static final StoredOrders NONE = of(false, List.of(), List.of());

    abstract boolean observing();

    abstract List<Pin> pins();

    abstract List<Drain> drains();

    public static StoredOrders of(boolean observing, List<Pin> pins, List<Drain> drains) {
        return new AutoValue_StoredOrders(observing, List.copyOf(pins), List.copyOf(drains));
    }
}
