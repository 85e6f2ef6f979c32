package org.scmptcp.engine.label;

import com.google.auto.value.AutoValue;

/** What a rule asks of a labelled frame: a VLAN id, and some bits of each MAC address. */
@AutoValue
public abstract class LabelMatch {
    private static final long ABOVE_ROUTE = (1L << Label.KIND_SHIFT + 2) - 1 & ~Digits.LOW_MASK;

    public abstract int vid();

    public abstract long dstMac();

    public abstract long dstMask();

    public abstract long srcMac();

    /** It is 0 if the source plays no part. */
    public abstract long srcMask();

    /** Any label with so many digits left. */
    public static LabelMatch any(int digitsLeft) {
        return of(digitsLeft, 0, 0, 0, 0);
    }

    /** A label whose next code is the given one, with so many digits after it. */
    public static LabelMatch code(Digits code, int rest) {
        Digits value = Digits.zeros(rest).after(code);
        Digits mask = Digits.zeros(rest).after(Digits.of((1L << Digits.BITS * code.length()) - 1, code.length()));
        return of(value.length(), Label.spread(value.low()), Label.spread(mask.low()),
                Label.spread(value.high()), Label.spread(mask.high()));
    }

    /** A label of one kind, for one host, that has run out. */
    public static LabelMatch arrived(Label.Kind kind, int vlan, int hostId) {
        return arrived(Label.of(kind, vlan, hostId, Digits.NONE), ABOVE_ROUTE);
    }

    /** The same for a host's rule, which takes the first two kinds. */
    public static LabelMatch arrived(int vlan, int hostId) {
        return arrived(Label.of(Label.Kind.PLAIN, vlan, hostId, Digits.NONE),
                ABOVE_ROUTE & ~(1L << Label.KIND_SHIFT));
    }

    private static LabelMatch arrived(Label label, long bits) {
        return of(0, label.dstMac(), Label.spread(bits), 0, 0);
    }

    private static LabelMatch of(int digitsLeft, long dstMac, long dstMask, long srcMac, long srcMask) {
        return new AutoValue_LabelMatch(
                Label.ARRIVED_VID + digitsLeft, dstMac | Label.FORM, dstMask | Label.FORM_MASK, srcMac, srcMask);
    }
}
