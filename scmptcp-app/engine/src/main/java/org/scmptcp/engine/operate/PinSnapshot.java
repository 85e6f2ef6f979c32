package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.scmptcp.api.PinInfo;

/** Where a pin stands. */
@AutoValue
public abstract class PinSnapshot {
    public abstract Pin pin();

    public abstract Optional<String> connectionId();

    public abstract PinInfo.State state();

    public abstract String detail();

    public static PinSnapshot of(Pin pin, Optional<String> connectionId, PinInfo.State state, String detail) {
        return new AutoValue_PinSnapshot(pin, connectionId, state, detail);
    }
}
