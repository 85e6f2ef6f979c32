/** Lets a new engine carry on after a restart or a failover: the records of connections and hosts, and their use. */
package org.scmptcp.app.recovery;
