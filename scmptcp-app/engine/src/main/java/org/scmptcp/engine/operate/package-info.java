/** What an operator orders, and what the engine reports. The values are immutable, so any thread may read them. */
package org.scmptcp.engine.operate;
