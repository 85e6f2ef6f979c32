/** Reads capture files as a stream of IP packets. It knows file formats and link layers, and nothing of MPTCP. */
package org.scmptcp.inspect.capture;
