package org.scmptcp.engine.topology;

/** A usable link in one {@link Topology}, with the numbers by which searches index their arrays. */
public final class Edge {
    private final Link link;
    private final int index;
    private final int from;
    private final int to;
    private final double delayMs;

    Edge(Link link, int index, int from, int to, double delayMs) {
        this.link = link;
        this.index = index;
        this.from = from;
        this.to = to;
        this.delayMs = delayMs;
    }

    public Link link() {
        return link;
    }

    public int index() {
        return index;
    }

    /** The index of the same link's other direction. */
    public int reverseIndex() {
        return index ^ 1;
    }

    public int from() {
        return from;
    }

    public int to() {
        return to;
    }

    public double delayMs() {
        return delayMs;
    }
}
