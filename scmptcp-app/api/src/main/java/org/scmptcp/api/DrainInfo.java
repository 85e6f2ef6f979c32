package org.scmptcp.api;

import com.google.auto.value.AutoValue;

/** An operator's order that traffic leave a link, in both directions, or a switch. */
@AutoValue
public abstract class DrainInfo {
    /** What is drained. */
    public enum Kind { LINK, SWITCH }

    /** Where a drain stands. */
    public enum State {
        /** Flows are leaving. */
        DRAINING,
        /** No rule of ours sends anything there, and nobody depends on it. It may be switched off. */
        EMPTY,
        /** All that could leave has left. The rest has no other way, and stays. */
        BLOCKED
    }

    /** The link's {@link LinkInfo#id}, from its lower end, or the switch's id. */
    public abstract String id();

    public abstract Kind kind();

    /** When it was made, since 1970. */
    public abstract long sinceMs();

    public abstract State state();

    /** The flows that still have rules there. */
    public abstract int flows();

    /** Those of them that have no other way. */
    public abstract int stuckFlows();

    /** The hosts that would lose some or all of the network if it were switched off. */
    public abstract int dependentHosts();

    /** What is still measured there. */
    public abstract double rateBps();

    /** A sentence for people. */
    public abstract String detail();

    public static Builder builder() {
        return new AutoValue_DrainInfo.Builder();
    }

    /** Builds one. What is optional starts empty. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder id(String id);

        public abstract Builder kind(Kind kind);

        public abstract Builder sinceMs(long sinceMs);

        public abstract Builder state(State state);

        public abstract Builder flows(int flows);

        public abstract Builder stuckFlows(int stuckFlows);

        public abstract Builder dependentHosts(int dependentHosts);

        public abstract Builder rateBps(double rateBps);

        public abstract Builder detail(String detail);

        public abstract DrainInfo build();
    }
}
