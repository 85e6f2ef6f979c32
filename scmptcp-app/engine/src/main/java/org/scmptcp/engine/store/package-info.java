/** A connection's state as a value, and the store through which the engines of a cluster share it. */
package org.scmptcp.engine.store;
