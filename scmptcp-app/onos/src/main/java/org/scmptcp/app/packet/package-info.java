/** The packet processors: which packet-ins go to the engine, and which are kept from ONOS's other processors. */
package org.scmptcp.app.packet;
