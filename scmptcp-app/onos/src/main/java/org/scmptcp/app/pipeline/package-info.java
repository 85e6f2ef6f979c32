/**
 * What the switches' rules are. {@code Table} declares the tables in their order, and the other classes write the rules
 * for them. Nothing here talks to ONOS's services.
 *
 * <p>The switches forward every frame by themselves, and only then copy a few to the controller. So a controller that
 * is slow, flooded or dead costs steering, and never a packet. A frame with two tags is in the VLAN of the outer one,
 * and its TCP is not steered.
 */
package org.scmptcp.app.pipeline;
