/**
 * The simulator: the production engine over a flow-level model of switches and hosts. {@code docs/simulator.md} has the
 * model and its limits.
 */
package org.scmptcp.sim;
