/**
 * Runs the engine over a capture. The engine groups the flows and judges their handshakes; this package adds what a
 * controller never sees, such as FINs and ADD_ADDR, and puts the causes into words.
 */
package org.scmptcp.inspect;
