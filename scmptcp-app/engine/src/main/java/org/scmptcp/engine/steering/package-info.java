/**
 * What can be done with a flow: choosing its route, moving it, commanding its host, ending it, and taking it over from
 * an earlier engine, all within the limits. The packages above decide when.
 */
package org.scmptcp.engine.steering;
