package org.scmptcp.engine.topology;

/** The way that traffic goes along a route. */
public enum Direction {
    /** From the route's source, which is the end that sent the SYN. */
    FORWARD,
    REVERSE;

    public Direction opposite() {
        return this == FORWARD ? REVERSE : FORWARD;
    }
}
