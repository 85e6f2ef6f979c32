/**
 * A steered flow's rules, from their making to their removal. {@code Steering} is the way in, and alone decides a
 * flow's {@code FlowState}.
 *
 * <p>A flow takes four rules in two sets: an entry in each direction's first switch, and an exit in its last.
 * Submitting an intent anew is not make-before-break, so entries have two priorities, and a move alternates between
 * them.
 */
package org.scmptcp.engine.rules;
