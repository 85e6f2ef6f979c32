package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.onosproject.net.DeviceId;

/** An operator's order that a flow keep to a path. */
@AutoValue
public abstract class PinInfo {
    /** Where a pin stands. */
    public enum State {
        /** The subflow is on the path. */
        HELD,
        /** It is on its way there. */
        MOVING,
        /** The path is down or drained, or a host has moved. The subflow goes back when it can. */
        SUSPENDED,
        /** The flow has no rules now. The pin applies at its next packet, or expires. */
        WAITING
    }

    public abstract FlowId flow();

    /** Empty while the flow is not known as a subflow, as after a restart. */
    public abstract Optional<String> connectionId();

    public abstract List<DeviceId> path();

    /** When it was made, since 1970. */
    public abstract long sinceMs();

    public abstract State state();

    /** A sentence for people. */
    public abstract String detail();

    public static PinInfo of(FlowId flow, Optional<String> connectionId, List<DeviceId> path, long sinceMs, State state,
            String detail) {
        return new AutoValue_PinInfo(flow, connectionId, List.copyOf(path), sinceMs, state, detail);
    }
}
