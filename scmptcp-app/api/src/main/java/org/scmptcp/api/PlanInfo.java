package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;

/** The present contact plan, without its contacts. {@code docs/interfaces.md} gives a plan's format. */
@AutoValue
public abstract class PlanInfo {
    /** The most that a plan's JSON may take. */
    public static final int MAX_BYTES = 64 << 20;

    /** Where a plan came from. */
    public enum Source {
        /** From {@link ScmptcpService#loadPlan}. It is stored, and comes before a configured one. */
        LOADED,
        /** From ONOS's network configuration. */
        CONFIGURED
    }

    /** Where the present lies in a plan's time. */
    public enum State { WAITING, IN_FORCE, EXPIRED }

    public abstract Source source();

    /** When it arrived, since 1970. */
    public abstract long sinceMs();

    /** Since 1970. */
    public abstract long startMs();

    /** Since 1970. */
    public abstract long endMs();

    /** Its windows, as they were given. */
    public abstract int contacts();

    /** Those of them that are of access links. */
    public abstract int accessContacts();

    public abstract List<Site> sites();

    public abstract List<Orbit> orbits();

    public State stateAt(long timeMs) {
        return timeMs < startMs() ? State.WAITING : timeMs < endMs() ? State.IN_FORCE : State.EXPIRED;
    }

    public static Builder builder() {
        return new AutoValue_PlanInfo.Builder();
    }

    /** Builds one. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder source(Source source);

        public abstract Builder sinceMs(long sinceMs);

        public abstract Builder startMs(long startMs);

        public abstract Builder endMs(long endMs);

        public abstract Builder contacts(int contacts);

        public abstract Builder accessContacts(int accessContacts);

        public abstract Builder sites(List<Site> sites);

        public abstract Builder orbits(List<Orbit> orbits);

        public abstract PlanInfo build();
    }
}
