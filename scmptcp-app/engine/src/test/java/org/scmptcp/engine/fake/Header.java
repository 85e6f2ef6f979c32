package org.scmptcp.engine.fake;

import com.google.auto.value.AutoValue;
import java.nio.ByteBuffer;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.wire.Frame;

/** The fields of a frame that switches rewrite. */
@AutoValue
public abstract class Header {
    public abstract long dstMac();

    public abstract long srcMac();

    public abstract int vlan();

    static Header of(long dstMac, long srcMac, int vlan) {
        return new AutoValue_Header(dstMac, srcMac, vlan);
    }

    public static Header of(byte[] frame) {
        ByteBuffer bytes = ByteBuffer.wrap(frame);
        return of(bytes.getLong(0) >>> 16, bytes.getLong(6) >>> 16, Frames.tag(frame));
    }

    public static Header of(Ends ends) {
        return of(ends.dstMac(), ends.srcMac(), ends.tuple().vlan());
    }

    /** The same frame with this header. */
    public byte[] onto(byte[] frame) {
        byte[] changed = Frames.retag(frame, vlan()).clone();
        ByteBuffer.wrap(changed).putLong(dstMac() << 16 | srcMac() >>> 32).putInt((int) srcMac());
        return changed;
    }

    /** Tells whether it has the form of a label. */
    public boolean isLabel() {
        return vlan() >= Label.ARRIVED_VID && vlan() <= Label.LAST_VID && matches(LabelMatch.any(digitsLeft()));
    }

    int digitsLeft() {
        return vlan() - Label.ARRIVED_VID;
    }

    public boolean matches(LabelMatch match) {
        return vlan() == match.vid() && (dstMac() & match.dstMask()) == match.dstMac()
                && (srcMac() & match.srcMask()) == match.srcMac();
    }

    public Header with(Label label) {
        return of(label.dstMac(), label.srcMac().orElse(srcMac()), label.vid());
    }

    Header to(HostKey host) {
        return of(host.mac(), srcMac(), host.vlan());
    }

    Header from(long mac) {
        return of(dstMac(), mac, vlan());
    }

    /** With another tag, or with {@link Frame#UNTAGGED}. */
    public Header in(int tag) {
        return of(dstMac(), srcMac(), tag);
    }
}
