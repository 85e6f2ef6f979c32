/**
 * The policy {@code utility}, which pursues the weighted sum of the logarithms of the connections' rates.
 * {@code UtilityPolicy} places a new flow, {@code Optimiser} rearranges all running ones, and {@code UtilityBound}
 * proves how much any routing could reach.
 *
 * <p>The model does not know that Reno gives a flow with a longer round trip a smaller share, and gives a subflow that
 * carries data both ways the same rate in each. Keeping a subflow on each of a host's interfaces costs about 2% of the
 * total under uniform load.
 */
package org.scmptcp.engine.utility;
