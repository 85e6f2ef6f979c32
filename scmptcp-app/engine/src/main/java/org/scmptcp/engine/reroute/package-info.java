/**
 * The reasons for which a flow must move: a failure, a drain, a handover, a pin or an operator's order. Each finds the
 * flows concerned, and asks the one queue of moves.
 */
package org.scmptcp.engine.reroute;
