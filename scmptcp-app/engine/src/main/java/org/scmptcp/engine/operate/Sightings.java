package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import java.util.List;

/** What sFlow has lately shown. */
@AutoValue
public abstract class Sightings {
    public abstract long windowMs();

    /** What hosts send, by the ports' counters. */
    public abstract double countedBps();

    /** Those that have sent no sFlow lately. */
    public abstract List<String> silentSwitches();

    public abstract List<Sighting> all();

    public static Sightings of(long windowMs, double countedBps, List<String> silentSwitches, List<Sighting> all) {
        return new AutoValue_Sightings(windowMs, countedBps, List.copyOf(silentSwitches), List.copyOf(all));
    }
}
