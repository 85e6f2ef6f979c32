/** Receives sFlow: the socket, and the switches that it is accepted from. The engine parses the datagrams. */
package org.scmptcp.app.sflow;
