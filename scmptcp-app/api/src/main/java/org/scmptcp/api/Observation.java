package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.onosproject.net.DeviceId;

/**
 * What sFlow's packet samples show of the traffic that hosts send, and how much they cannot show. The rates are
 * estimates over the last {@link #windowMs}.
 */
@AutoValue
public abstract class Observation {
    public static final int MAX_LISTED = 100;

    public abstract long windowMs();

    /** What hosts send by the ports' counters, which miss nothing. */
    public abstract double countedBps();

    /** This and the next three are NaN if there are no samples to tell by. */
    public abstract double mptcpBps();

    public abstract double otherTcpBps();

    /** What is not TCP. */
    public abstract double otherBps();

    /** The samples whose headers were cut too short to tell. */
    public abstract double unreadableBps();

    /** The share of the counted bytes that no readable sample stands for. */
    public abstract double unexplainedShare();

    public abstract long samples();

    /** Those whose headers were cut too short. */
    public abstract long shortSamples();

    /** One packet in so many, on average. Empty without samples. */
    public abstract Optional<Long> samplingRate();

    public abstract List<DeviceId> switchesWithoutSflow();

    public abstract int mptcpFlows();

    public abstract int otherTcpFlows();

    /** The MPTCP flows whose connection is known. */
    public abstract int groupedFlows();

    /** The connections that those belong to. */
    public abstract int connections();

    /** The fastest MPTCP flows, up to {@value #MAX_LISTED}. */
    public abstract List<ObservedFlow> flows();

    /** What cannot be seen, in sentences. */
    public abstract List<String> caveats();

    public static Builder builder() {
        return new AutoValue_Observation.Builder();
    }

    /** Builds one. What is optional starts empty. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder windowMs(long windowMs);

        public abstract Builder countedBps(double countedBps);

        public abstract Builder mptcpBps(double mptcpBps);

        public abstract Builder otherTcpBps(double otherTcpBps);

        public abstract Builder otherBps(double otherBps);

        public abstract Builder unreadableBps(double unreadableBps);

        public abstract Builder unexplainedShare(double unexplainedShare);

        public abstract Builder samples(long samples);

        public abstract Builder shortSamples(long shortSamples);

        public abstract Builder samplingRate(Optional<Long> samplingRate);

        public abstract Builder switchesWithoutSflow(List<DeviceId> switchesWithoutSflow);

        public abstract Builder mptcpFlows(int mptcpFlows);

        public abstract Builder otherTcpFlows(int otherTcpFlows);

        public abstract Builder groupedFlows(int groupedFlows);

        public abstract Builder connections(int connections);

        public abstract Builder flows(List<ObservedFlow> flows);

        public abstract Builder caveats(List<String> caveats);

        public abstract Observation build();
    }
}
