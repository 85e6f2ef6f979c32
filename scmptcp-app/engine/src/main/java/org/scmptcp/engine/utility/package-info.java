/**
 * The policy {@code utility}, which pursues the sum of the logarithms of the connections' rates: a quick placement by
 * link prices, and a search for better arrangements on a model of how TCP shares the links.
 */
package org.scmptcp.engine.utility;
