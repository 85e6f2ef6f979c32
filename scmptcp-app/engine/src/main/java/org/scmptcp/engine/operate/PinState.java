package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import java.util.Optional;

/** Where a pin stands. */
@AutoValue
public abstract class PinState {
    /** On the path, on the way there, kept from it, or without a flow. */
    public enum Stage { HELD, MOVING, SUSPENDED, WAITING }

    public abstract PathPin pin();

    public abstract Optional<String> connectionId();

    public abstract Stage stage();

    public abstract String detail();

    public static PinState of(PathPin pin, Optional<String> connectionId, Stage stage, String detail) {
        return new AutoValue_PinState(pin, connectionId, stage, detail);
    }
}
