package org.scmptcp.sim;

import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.wire.Frame;

/** A frame's MAC addresses and VLAN id as a switch sees them. Between switches they usually hold a label. */
final class Header {
    final long dstMac;
    final long srcMac;
    final int vid;

    Header(long dstMac, long srcMac, int vid) {
        this.dstMac = dstMac;
        this.srcMac = srcMac;
        this.vid = vid;
    }

    static Header of(Frame frame) {
        return new Header(frame.dstMac(), frame.srcMac(), frame.vlan());
    }

    /** Hosts send no tags here, so any tag is a label's. */
    boolean isLabel() {
        return vid != Frame.UNTAGGED;
    }

    int digitsLeft() {
        return vid - Label.ARRIVED_VID;
    }

    boolean matches(LabelMatch match) {
        return vid == match.vid() && (dstMac & match.dstMask()) == match.dstMac()
                && (srcMac & match.srcMask()) == match.srcMac();
    }

    Header with(Label label) {
        return new Header(label.dstMac(), label.srcMac().orElse(srcMac), label.vid());
    }

    Header afterReading(int digits) {
        return new Header(dstMac, srcMac, vid - digits);
    }

    /** Without the label, and with the destination that its host gave it. */
    Header restored(long ownDstMac) {
        return new Header(ownDstMac, srcMac, Frame.UNTAGGED);
    }
}
