/**
 * What a routing policy needs to be plugged in: start at {@link org.scmptcp.api.policy.PolicyPlugin}. Nothing here uses
 * ONOS, so one jar serves both the controller and the simulator.
 */
package org.scmptcp.api.policy;
