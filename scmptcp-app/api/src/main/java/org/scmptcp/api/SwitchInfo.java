package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.onosproject.net.DeviceId;

/** A switch, for drawing. */
@AutoValue
public abstract class SwitchInfo {
    public abstract DeviceId id();

    /** Its {@code name} annotation. This is anybody's text: never treat it as markup. */
    public abstract Optional<String> name();

    /** Its {@code gridX} or else its {@code longitude} annotation. */
    public abstract Optional<Double> x();

    /** Its {@code gridY} or else its {@code latitude} annotation. */
    public abstract Optional<Double> y();

    /** Tells whether the coordinates are longitude and latitude, so that y grows upwards. */
    public abstract boolean geographic();

    public abstract boolean drained();

    /** False while it is switched off, or has no connection to ONOS. */
    public abstract boolean up();

    public static SwitchInfo of(DeviceId id, Optional<String> name, Optional<Double> x, Optional<Double> y,
            boolean geographic, boolean drained, boolean up) {
        return new AutoValue_SwitchInfo(id, name, x, y, geographic, drained, up);
    }
}
