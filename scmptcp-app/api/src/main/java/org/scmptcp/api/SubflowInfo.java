package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.onlab.packet.IpAddress;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.LinkKey;

/**
 * One subflow, from the end that opened it, with the addresses that the switches see. A steered flow of UDP or plain
 * TCP is described in the same way, from the end that was met first.
 */
@AutoValue
public abstract class SubflowInfo {
    /** Where a subflow stands. Records on disk hold the position, so new states go last. */
    public enum State {
        /** Its handshake is under way. Only the records of release 0.1.0 have it. */
        OPENING,
        /** It has rules along its path. */
        ACTIVE,
        /** It has no rules, since it is quiet, cut off or over a limit. Its path is the last that it had. */
        IDLE,
        /** The policy turned it down at its handshake, so its host was told to close it. */
        REFUSED,
        /** A command to close it is under way. It may still carry data. */
        CLOSING,
        /** It was closed by a command, or reset. If it turns out to carry data after all, it is active again. */
        CLOSED
    }

    public abstract FlowId.Protocol protocol();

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

    /** Empty for UDP and plain TCP. */
    public abstract String connectionId();

    /** The links between those switches, in order. */
    public abstract List<LinkKey> links();

    /** The host port at its source. */
    public abstract Optional<ConnectPoint> ingress();

    /** The host port at its destination. */
    public abstract Optional<ConnectPoint> egress();

    /** The rate of its data, in both directions together. Empty until it is measured, and while it has no rules. */
    public abstract Optional<Double> rateBps();

    /** The configured delay of its path, one way. */
    public abstract double delayMs();

    /** Tells whether an operator has pinned it. */
    public abstract boolean pinned();

    /** The name of its {@link TrafficClass}, unless none matches. */
    public abstract Optional<String> trafficClass();

    /** Since it was first seen. */
    public abstract long ageMs();

    public FlowId flow() {
        return FlowId.of(src(), srcPort(), dst(), dstPort()).over(protocol());
    }

    public static Builder builder() {
        return new AutoValue_SubflowInfo.Builder().connectionId("").links(List.of()).delayMs(0).pinned(false).ageMs(0)
                .protocol(FlowId.Protocol.TCP);
    }

    /** Builds a subflow. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder protocol(FlowId.Protocol protocol);

        public abstract Builder src(IpAddress address);

        public abstract Builder srcPort(int port);

        public abstract Builder dst(IpAddress address);

        public abstract Builder dstPort(int port);

        public abstract Builder vlan(Optional<Integer> vlan);

        public abstract Builder pathId(Optional<Integer> pathId);

        public abstract Builder openedByServer(boolean openedByServer);

        public abstract Builder state(State state);

        public abstract Builder path(List<DeviceId> path);

        public abstract Builder connectionId(String id);

        public abstract Builder links(List<LinkKey> links);

        public abstract Builder ingress(Optional<ConnectPoint> port);

        public abstract Builder egress(Optional<ConnectPoint> port);

        public abstract Builder rateBps(Optional<Double> bps);

        public abstract Builder delayMs(double ms);

        public abstract Builder pinned(boolean pinned);

        public abstract Builder trafficClass(Optional<String> name);

        public abstract Builder ageMs(long ms);

        public abstract SubflowInfo build();
    }
}
