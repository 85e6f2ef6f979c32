package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.onosproject.net.DeviceId;

/** A choice of path, with the figures as they were when it was made. */
@AutoValue
public abstract class PathDecision {
    /** Since 1970. */
    public abstract long timeMs();

    /** {@code opened} or {@code resumed} for the first path. For a move, as in {@link EventInfo#cause}. */
    public abstract String cause();

    /** The policy that was in force. */
    public abstract String policy();

    public abstract List<DeviceId> path();

    /** The rate that the flow was expected to get. */
    public abstract double predictedBps();

    /** The {@link LinkInfo#id} of the path's link that had least to give. */
    public abstract Optional<String> limitingLink();

    /** A sentence for people. */
    public abstract String reason();

    public static PathDecision of(long timeMs, String cause, String policy, List<DeviceId> path, double predictedBps,
            Optional<String> limitingLink, String reason) {
        return new AutoValue_PathDecision(timeMs, cause, policy, List.copyOf(path), predictedBps, limitingLink, reason);
    }
}
