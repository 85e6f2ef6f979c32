/** Serves the dashboard, which runs in the browser and speaks to the REST API. */
package org.scmptcp.dashboard;
