/** Implements {@link org.scmptcp.api.ScmptcpService}: every node's proxy, and the leader's answers and actions. */
package org.scmptcp.app.service;
