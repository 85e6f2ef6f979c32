/** Takes the policies that other applications offer, and keeps them from holding up the engine. */
package org.scmptcp.app.plugin;
