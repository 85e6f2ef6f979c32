/**
 * The network as it is now: its topology, load and hosts, the contact plan in force, and how far the controller can
 * trust what it knows. Everything above reads this. Nothing here decides anything.
 */
package org.scmptcp.engine.network;
