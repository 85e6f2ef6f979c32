/**
 * The policy {@code utility}, which pursues the sum of the logarithms of the connections' rates: a quick placement by
 * link prices, and a search for better arrangements on a model of how TCP shares the links.
 *
 * <p>The model does not know that Reno gives a flow with a longer round trip a smaller share. Keeping a subflow on
 * each of a host's interfaces costs about 2% of the total under uniform load.
 */
package org.scmptcp.engine.utility;
