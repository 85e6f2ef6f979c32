/** The Karaf commands. They format what {@link org.scmptcp.api.ScmptcpService} returns, and decide nothing. */
package org.scmptcp.cli;
