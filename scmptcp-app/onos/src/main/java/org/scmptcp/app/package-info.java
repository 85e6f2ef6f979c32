/**
 * The bundle that runs the engine in ONOS: it turns ONOS's events into the engine's, and decisions into rules.
 *
 * <p>This package only wires the others together, and alone is given ONOS's services. Each package may use those that
 * come before it in the list in {@code ArchitectureTest}. A new part gets the services that it uses in its constructor,
 * and is built and started here: in {@code ScmptcpManager} if every node runs it, and in {@code LeaderRuntime} if only
 * the leader does.
 */
package org.scmptcp.app;
