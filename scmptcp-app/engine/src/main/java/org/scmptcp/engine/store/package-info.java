/** A connection's state as a value, and the store that holds it. */
package org.scmptcp.engine.store;
