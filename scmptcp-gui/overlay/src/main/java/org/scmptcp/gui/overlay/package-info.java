/** Shows load, bottlenecks and subflows in the topology view of ONOS's own web GUIs. It changes nothing. */
package org.scmptcp.gui.overlay;
