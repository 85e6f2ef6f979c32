/** Binds ONOS's component configuration to the engine's settings. */
package org.scmptcp.app.settings;
