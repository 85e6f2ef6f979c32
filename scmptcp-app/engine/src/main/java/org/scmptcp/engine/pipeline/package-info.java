/**
 * What the switches need to forward without the controller: each one's setup, the flood tree, and the plain rules that
 * lead to each host. It knows no flow.
 *
 * <p>A host's plain rules are in its own switch, in every switch with hosts, and in the relays between. So the core's
 * rules depend on neither flows nor hosts.
 */
package org.scmptcp.engine.pipeline;
