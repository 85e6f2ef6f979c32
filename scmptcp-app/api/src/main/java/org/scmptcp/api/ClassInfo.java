package org.scmptcp.api;

import com.google.auto.value.AutoValue;

/** A traffic class that is in force. */
@AutoValue
public abstract class ClassInfo {
    /** The most that the JSON of a list of classes may take. It fits ONOS's network configuration. */
    public static final int MAX_BYTES = 512 << 10;

    /** Where a class came from. */
    public enum Source {
        /** From the service. It comes before all configured ones, and hides one of the same name. */
        STORED,
        /** From ONOS's network configuration. */
        CONFIGURED
    }

    public abstract TrafficClass trafficClass();

    public abstract Source source();

    public static ClassInfo of(TrafficClass trafficClass, Source source) {
        return new AutoValue_ClassInfo(trafficClass, source);
    }
}
