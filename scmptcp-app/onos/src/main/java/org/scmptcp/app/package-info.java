/** The shell that runs the engine in ONOS: it turns ONOS's events into the engine's, and decisions into rules. */
package org.scmptcp.app;
