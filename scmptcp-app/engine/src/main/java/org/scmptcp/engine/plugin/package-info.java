/** Policies from outside: which there are, what they are shown, and what happens when they fail. */
package org.scmptcp.engine.plugin;
