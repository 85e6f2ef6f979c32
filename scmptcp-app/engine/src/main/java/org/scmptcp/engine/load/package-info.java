/** How busy each direction of each link is: what the counters say, and what was placed since they were read. */
package org.scmptcp.engine.load;
