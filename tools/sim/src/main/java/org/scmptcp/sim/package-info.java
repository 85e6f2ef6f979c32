/**
 * The simulator: the production engine over a flow-level model of switches and hosts. Start with {@code Simulation}.
 *
 * <p>The engine gets only what ONOS would give it, through {@code Controller}: copies, ticks, changes of the topology,
 * confirmations of rules, and counters. Handshakes, commands and FINs are real frames, which {@code Frames} carries hop
 * by hop. Data is a rate, which {@code Traffic} leads along the installed rules and shares by {@code WaterFilling}.
 * {@code SimConnection} does what the host agent would.
 *
 * <p>{@code docs/experiments.md} has the limits that a user must know. The model also leaves out:
 * <ul>
 * <li>sFlow, VLANs, meters, and other applications' rules;
 * <li>the receiver's relay, the backup flag, lost ADD_ADDRs, and connections that time out;
 * <li>data in flight when rules change. A host's plain rules change in all switches at once.
 * </ul>
 */
package org.scmptcp.sim;
