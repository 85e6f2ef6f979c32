/**
 * From the switches' copies of packets to connections and steered flows. The packets are long gone when their copies
 * come, in any order or not at all.
 *
 * <p>An end is located by its MAC address, never by its IP address, so it may be behind a router or NAT. Nothing is
 * recorded, reserved or installed before a third ACK, so a SYN costs only its place in a table.
 */
package org.scmptcp.engine.handshake;
