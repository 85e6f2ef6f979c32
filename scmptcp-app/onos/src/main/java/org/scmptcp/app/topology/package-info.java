/** Reads the network from ONOS for the engine: switches, ports, links, capacities, hosts and port counters. */
package org.scmptcp.app.topology;
