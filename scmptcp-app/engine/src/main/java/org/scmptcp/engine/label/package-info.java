/**
 * How a unicast frame carries its route between switches. The first switch writes it into the VLAN id and the MAC
 * addresses ({@link org.scmptcp.engine.label.Label}), the last takes it off, and each one between reads a code for its
 * next link ({@link org.scmptcp.engine.label.Alphabet}). So those hold nothing for a flow or a host, and no labelled
 * frame can circle. MPLS would not do: Open vSwitch takes only three labels.
 *
 * <p>A plain frame's label must leave the source address alone, and so is shorter. Where a route is too long for a
 * label, a relay writes it anew. Routes are cut from the destination backwards, so that senders share their relays.
 *
 * <table>
 * <caption>The hops that a label lasts</caption>
 * <tr><th>Which links of a switch<th>Digits of a code<th>Steered<th>Plain
 * <tr><td>The first 4<td>1<td>34<td>11
 * <tr><td>Up to 15<td>3<td>12<td>4
 * <tr><td>Up to 207<td>6<td>4<td>2
 * <tr><td>Up to 12,495<td>10<td>2<td>2
 * </table>
 *
 * <p>A host cannot choose a path by forging a label. Only frames that come by a link are read as labelled, and a frame
 * that looks labelled is never flooded or sent over a link without a label of ours.
 */
package org.scmptcp.engine.label;
