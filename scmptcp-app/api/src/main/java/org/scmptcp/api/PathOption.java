package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.onosproject.net.DeviceId;

/** A path as it looks now, at the time of the question. */
@AutoValue
public abstract class PathOption {
    public abstract List<DeviceId> path();

    /** One way. */
    public abstract double delayMs();

    /** What the flow could expect there: the spare capacity, or a fair share if that is more. */
    public abstract double availableBps();

    /** The {@link LinkInfo#id} of the link that has least to give. */
    public abstract String limitingLink();

    /**
     * The utility that one more Mbit/s on it would cost all others. A connection of weight 1 pays that price at a rate
     * of 1 / price Mbit/s. Empty unless the policy is {@code utility}, and that has seen traffic.
     */
    public abstract Optional<Double> price();

    /** Tells whether this is the path of the plain rules. */
    public abstract boolean shortest();

    /** Why the flow is, or is not, on it. */
    public abstract String reason();

    public static PathOption of(List<DeviceId> path, double delayMs, double availableBps, String limitingLink,
            Optional<Double> price, boolean shortest, String reason) {
        return new AutoValue_PathOption(List.copyOf(path), delayMs, availableBps, limitingLink, price, shortest,
                reason);
    }
}
