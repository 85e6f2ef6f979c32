/** The operator's settings, checked. */
package org.scmptcp.engine.settings;
