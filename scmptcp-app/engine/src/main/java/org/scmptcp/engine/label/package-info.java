/** How a frame carries its route between switches. */
package org.scmptcp.engine.label;
