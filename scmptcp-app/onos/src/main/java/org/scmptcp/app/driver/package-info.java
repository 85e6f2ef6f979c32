/**
 * The driver that lets ONOS send Open vSwitch the pipeline's few extension actions, and read them back. It reaches into
 * ONOS by reflection in two places, and logs a warning if that fails.
 */
package org.scmptcp.app.driver;
