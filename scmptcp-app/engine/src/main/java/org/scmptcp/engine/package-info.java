/**
 * The engine: handed the time and an event, it returns decisions. It has no thread, clock or ONOS service of its own,
 * so the controller and the tests run the same code. {@link org.scmptcp.engine.Engine} is the way in.
 */
package org.scmptcp.engine;
