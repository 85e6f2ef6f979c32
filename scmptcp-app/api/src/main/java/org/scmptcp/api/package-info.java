/**
 * The public service of scMPTCP, its values, and their one JSON shape. MPTCP keys never appear here.
 *
 * <p>The engine runs without ONOS and Jackson, and uses every enum here and the values that name neither, such as
 * {@link org.scmptcp.api.Warning} and {@link org.scmptcp.api.DrainInfo}. So those must stay free of both.
 */
package org.scmptcp.api;
