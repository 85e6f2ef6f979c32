/** The network as the engine sees it: switches, links, hosts, and routes through them. */
package org.scmptcp.engine.topology;
