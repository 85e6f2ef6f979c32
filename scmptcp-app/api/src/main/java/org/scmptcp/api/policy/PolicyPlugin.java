package org.scmptcp.api.policy;

import java.util.List;

/**
 * A routing policy from outside scMPTCP. In ONOS, offer it as an OSGi service of this type. For the simulator, list its
 * class in the jar's {@code META-INF/services}. It routes once the setting {@code policy} has its name.
 *
 * <p>It is asked when a flow opens, when one must move, and for explanations. So a flow may be asked about several
 * times, and an answer need not be used. Calls come one at a time.
 *
 * <p>If a call throws, returns a path that cannot be taken or is late, the default policy routes that flow, and the
 * status has a warning. In ONOS a call has {@value #TIMEOUT_MS} ms, and all together a quarter of the time, since
 * every handshake waits behind them.
 */
public interface PolicyPlugin {
    int TIMEOUT_MS = 250;

    /**
     * Its author's name, a dot and its own, such as {@code example.least-delay}: up to 64 lower-case letters, digits,
     * hyphens and dots. No built-in policy has a dot, or ever will.
     */
    String name();

    /** One line of up to 200 characters, for the lists of policies. */
    String description();

    /**
     * Chooses the flow's path, and those of any further subflows that its host should be asked to open. Each leads
     * from the request's ingress to its egress without a loop, and carries both directions.
     *
     * @return the flow's path first. Paths beyond {@link PolicyRequest#spareSubflows} more are ignored. An empty list
     *     leaves this flow to the default policy, and is no fault.
     */
    List<List<Hop>> choose(PolicyRequest request);
}
