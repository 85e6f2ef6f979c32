/**
 * Elects one leader, and keeps the other nodes ready to take over. Nothing here knows what the leader does.
 *
 * <p>One node runs the engine, since the policy {@code utility} optimises all flows together. Three engines that each
 * saw a third of them would move their flows onto the same free link at once, and then off it again. What costs most,
 * installing intents, ONOS spreads over the nodes anyway.
 *
 * <p>A leader may act only while its lease is valid, which ends before ONOS elects another. So one that hangs or is cut
 * off has stopped before its successor starts, and what it wrote last cannot replace what the successor writes.
 */
package org.scmptcp.app.cluster;
