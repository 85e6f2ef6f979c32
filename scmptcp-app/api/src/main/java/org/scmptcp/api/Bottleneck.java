package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;

/** A link that is measured to be a bottleneck, and who is on it. */
@AutoValue
public abstract class Bottleneck {
    public static final int MAX_LISTED = 32;

    /** It may be an access link, which no other path can avoid. */
    public abstract LinkInfo link();

    /** For how long every measurement has shown it. */
    public abstract long forMs();

    /** The subflows that carry data here. The link's other flows are UDP, plain TCP, or not routed by us. */
    public abstract int subflowCount();

    /** The fastest of them, up to {@value #MAX_LISTED}. */
    public abstract List<SubflowInfo> subflows();

    /** The fastest of the steered flows of UDP and plain TCP that carry data here, up to {@value #MAX_LISTED}. */
    public abstract List<SubflowInfo> plainFlows();

    public static Bottleneck of(LinkInfo link, long forMs, int subflowCount, List<SubflowInfo> subflows) {
        return new AutoValue_Bottleneck(link, forMs, subflowCount, List.copyOf(subflows), List.of());
    }

    public Bottleneck withPlainFlows(List<SubflowInfo> flows) {
        return new AutoValue_Bottleneck(link(), forMs(), subflowCount(), subflows(), List.copyOf(flows));
    }
}
