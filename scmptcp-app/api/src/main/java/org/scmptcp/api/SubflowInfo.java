package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.onlab.packet.IpAddress;
import org.onosproject.net.DeviceId;

/** One subflow, from the end that opened it, with the addresses that the switches see. */
@AutoValue
public abstract class SubflowInfo {
    /** Where a subflow stands. */
    public enum State {
        /** Its handshake is under way. */
        OPENING,
        /** It is pinned to its path. */
        ACTIVE,
        /** Its rules timed out. It may be closed or only quiet, and its path is the last that it had. */
        IDLE,
        /** Its host was told to close it. */
        REFUSED
    }

    public abstract IpAddress src();

    public abstract int srcPort();

    public abstract IpAddress dst();

    public abstract int dstPort();

    public abstract Optional<Integer> vlan();

    /** The host's name for the subflow, if it announced one. */
    public abstract Optional<Integer> pathId();

    public abstract boolean openedByServer();

    public abstract State state();

    /** The switches that it crosses. Both directions use the same. */
    public abstract List<DeviceId> path();

    public static Builder builder() {
        return new AutoValue_SubflowInfo.Builder();
    }

    /** Builds a subflow. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder src(IpAddress address);

        public abstract Builder srcPort(int port);

        public abstract Builder dst(IpAddress address);

        public abstract Builder dstPort(int port);

        public abstract Builder vlan(Optional<Integer> vlan);

        public abstract Builder pathId(Optional<Integer> pathId);

        public abstract Builder openedByServer(boolean openedByServer);

        public abstract Builder state(State state);

        public abstract Builder path(List<DeviceId> path);

        public abstract SubflowInfo build();
    }
}
