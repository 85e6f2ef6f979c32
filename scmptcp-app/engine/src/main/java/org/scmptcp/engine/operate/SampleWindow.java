package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import java.util.List;

/** What sFlow has lately shown. */
@AutoValue
public abstract class SampleWindow {
    public abstract long windowMs();

    /** What hosts send, by the ports' counters. */
    public abstract double countedBps();

    /** Those that have sent no sFlow lately. */
    public abstract List<String> silentSwitches();

    public abstract List<SampledPacket> all();

    public static SampleWindow of(
            long windowMs, double countedBps, List<String> silentSwitches, List<SampledPacket> all) {
        return new AutoValue_SampleWindow(windowMs, countedBps, List.copyOf(silentSwitches), List.copyOf(all));
    }
}
