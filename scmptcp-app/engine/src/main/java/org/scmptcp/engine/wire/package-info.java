/** Reads and rewrites frames: Ethernet, IP, TCP, and the MPTCP and scMPTCP options. Nothing here keeps state. */
package org.scmptcp.engine.wire;
