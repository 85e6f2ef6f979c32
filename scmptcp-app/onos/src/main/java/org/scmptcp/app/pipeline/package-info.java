/** The switches' pipeline: its tables and rules, the driver and meters that they need, and their upkeep. */
package org.scmptcp.app.pipeline;
