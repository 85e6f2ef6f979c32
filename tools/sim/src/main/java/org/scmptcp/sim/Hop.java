package org.scmptcp.sim;

/** What one switch does with a frame. */
final class Hop {
    static final Hop DROPPED = new Hop(By.LABEL, null, null, null);
    static final Hop HELD = new Hop(By.HOLD, null, null, null);

    /** What has decided. */
    enum By { LABEL, HOLD, FLOW_RULE, PLAIN_RULE, FLOOD }

    final By by;
    /** Null if the frame goes no further, as is the next. */
    final SimPort out;
    final Header header;
    /** Null unless a flow's rule has taken it. */
    final Tables.Entry entry;

    Hop(By by, SimPort out, Header header, Tables.Entry entry) {
        this.by = by;
        this.out = out;
        this.header = header;
        this.entry = entry;
    }

    static Hop labelled(SimPort out, Header header) {
        return new Hop(By.LABEL, out, header, null);
    }
}
