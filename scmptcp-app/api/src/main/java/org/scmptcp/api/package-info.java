/** The public service of scMPTCP, its values, and their one JSON shape. MPTCP keys never appear here. */
package org.scmptcp.api;
