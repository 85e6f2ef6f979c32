/** Routing policies and the searches behind them. A policy chooses routes and changes nothing. */
package org.scmptcp.engine.routing;
