/** Streams packets and readings between each switch's master and the leader. */
package org.scmptcp.app.relay;
