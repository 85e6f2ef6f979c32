package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;

/**
 * What would become of the present traffic under a {@link Supposition}, once it had settled. Rates count whole frames.
 * Each list has the worst first, and at most {@value #MAX_LISTED} items. The counts have no such limit.
 */
@AutoValue
public abstract class Prediction {
    public static final int MAX_LISTED = 500;

    /** Sentences for people. */
    public abstract String summary();

    /** The policy that it is made for. */
    public abstract String policy();

    /** What all transfers carry now. */
    public abstract double rateBps();

    public abstract double predictedBps();

    /** The transfers whose paths or rates would change, or that would stay on what is drained. */
    public abstract int affected();

    /** Those of them with the effect {@link TransferPrediction.Effect#MOVED}. The next two are alike. */
    public abstract int moved();

    public abstract int stuck();

    public abstract int cutOff();

    /** The affected transfers. */
    public abstract List<TransferPrediction> transfers();

    /** The hosts that the failures would part from most others. */
    public abstract List<HostInfo> cutOffHosts();

    /** The hosts that would be parted from most others once what is drained was switched off. */
    public abstract List<HostInfo> dependentHosts();

    /** The links between switches that would be full. */
    public abstract List<LinkPrediction> bottlenecks();

    /** Sentences on what this prediction could not take into account. */
    public abstract List<String> caveats();

    public static Builder builder() {
        return new AutoValue_Prediction.Builder();
    }

    /** Builds one. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder summary(String summary);

        public abstract Builder policy(String policy);

        public abstract Builder rateBps(double bps);

        public abstract Builder predictedBps(double bps);

        public abstract Builder affected(int count);

        public abstract Builder moved(int count);

        public abstract Builder stuck(int count);

        public abstract Builder cutOff(int count);

        public abstract Builder transfers(List<TransferPrediction> transfers);

        public abstract Builder cutOffHosts(List<HostInfo> hosts);

        public abstract Builder dependentHosts(List<HostInfo> hosts);

        public abstract Builder bottlenecks(List<LinkPrediction> links);

        public abstract Builder caveats(List<String> caveats);

        public abstract Prediction build();
    }
}
