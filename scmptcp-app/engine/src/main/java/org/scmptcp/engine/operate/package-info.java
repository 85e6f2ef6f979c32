/**
 * What an operator orders, and what the engine reports, where {@code org.scmptcp.api} has no value for it that is free
 * of ONOS. All but the event log is immutable, so that the bundle can filter, convert and word it on other threads.
 */
package org.scmptcp.engine.operate;
