package org.scmptcp.inspect.capture;

import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.wire.Frame;

/** What a packet's link layer tells of its VLAN. Between switches, that is in the {@link Label} and not in the tag. */
public final class LinkHeader {
    /** For an address that the framing lacks. */
    static final long NO_MAC = -1;

    /** The innermost VLAN id, or {@link Frame#UNTAGGED}. */
    public final int tag;

    private final long dstMac;
    private final long srcMac;

    LinkHeader(int tag, long dstMac, long srcMac) {
        this.tag = tag;
        this.dstMac = dstMac;
        this.srcMac = srcMac;
    }

    /** The frame's own VLAN, if what looks like a label is one. */
    public int vlan() {
        return Label.isLike(dstMac, tag) && Label.in(dstMac).hostId() != 0 ? Label.in(dstMac).vlan() : tag;
    }

    /** Tells whether this frame shows the other's destination to be a host's address, and so no label. */
    public boolean answers(LinkHeader other) {
        return srcMac == other.dstMac && tag == other.tag;
    }
}
