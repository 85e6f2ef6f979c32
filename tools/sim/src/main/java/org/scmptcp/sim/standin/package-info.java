/**
 * Stand-ins for a constellation's switches and sites, which speak OpenFlow 1.3 to a real controller in real time.
 * They run whatever rules they are given on a few frames, and data is only a rate in the counters.
 */
package org.scmptcp.sim.standin;
