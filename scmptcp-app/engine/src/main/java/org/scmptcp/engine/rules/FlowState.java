package org.scmptcp.engine.rules;

/**
 * Where a steered flow stands.
 *
 * <pre>
 * WAITING -> INSTALLING -> STEERED -> INSTALLING -> SETTLING -> STEERED -> ... -> ENDED
 * </pre>
 *
 * <p>Any state may give way to {@code BROKEN}, {@code FAILED} or {@code ENDED}.
 */
public enum FlowState {
    /** It has a route, but must last a little longer before it is worth rules. */
    WAITING,
    /** The rules of its route are going in. Those of an earlier route, or else the plain route, carry it. */
    INSTALLING,
    /** It is on its new route, and the old one's entries are going out. */
    SETTLING,
    /** It has the rules of its route, and no others. Only now can it be moved, unless it must be repaired. */
    STEERED,
    /** Its route no longer works, and it waits for its turn to be repaired. */
    BROKEN,
    /** A switch did not take its rules. It is on the plain route, and will be ended and then steered anew. */
    FAILED,
    /** It is no longer steered. */
    ENDED;

    public boolean isChanging() {
        return this == INSTALLING || this == SETTLING;
    }
}
