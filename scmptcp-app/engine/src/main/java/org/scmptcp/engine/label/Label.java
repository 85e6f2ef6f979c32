package org.scmptcp.engine.label;

import com.google.auto.value.AutoValue;
import com.google.common.hash.Hashing;
import java.util.Optional;
import java.util.OptionalLong;
import org.scmptcp.engine.wire.Frame;

/**
 * A route as a frame carries it between switches. The VLAN id counts the digits that are left, and the MAC addresses
 * hold them, so a switch needs no rule for the frame's flow or host, and the frame cannot go round for ever.
 *
 * <p>Each address stays locally administered and unicast, which leaves it 46 bits. The destination has the kind (2),
 * the frame's own VLAN (12), the host's id (12) and the lowest digits (20). The source is overwritten only for a
 * route that has more.
 */
@AutoValue
public abstract class Label {
    /** The VLAN id of a frame that has no digit left. Each digit adds one. */
    public static final int ARRIVED_VID = 4040;
    public static final int LAST_VID = ARRIVED_VID + Digits.MAX;
    /** No host has the id 0. */
    public static final int MAX_HOST_ID = 0xfff;

    /** IEEE 802.1Q reserves this id, so labels use it for untagged frames. No host with that tag has an id. */
    public static final int NO_VLAN = 0xfff;
    /** The two bits that make an address locally administered and unicast, and what they must be. */
    static final long FORM_MASK = 0x0300_0000_0000L;
    static final long FORM = 0x0200_0000_0000L;
    static final int ID_SHIFT = Digits.BITS * Digits.MAX_LOW;
    static final int VLAN_SHIFT = ID_SHIFT + 12;
    static final int KIND_SHIFT = VLAN_SHIFT + 12;

    private static final int FIELD = 0xfff;
    private static final int FORM_SHIFT = 40;
    private static final long BELOW_FORM = (1L << FORM_SHIFT) - 1;

    /** What takes the frame when its digits have run out. Labels hold the position. */
    public enum Kind {
        /** A rule of its host. */
        PLAIN,
        /** Its flow's exit or, if that is missing, a rule of its host. */
        STEERED,
        /** A relay of its flow. Each priority has a kind, so that a frame never changes between two routes. */
        RELAYED_LOW,
        RELAYED_HIGH
    }

    public abstract Kind kind();

    /** The frame's own, or {@link Frame#UNTAGGED}. */
    public abstract int vlan();

    /** Names the frame's own destination within that VLAN. */
    public abstract int hostId();

    public abstract Digits route();

    public static Label of(Kind kind, int vlan, int hostId, Digits route) {
        return new AutoValue_Label(kind, vlan, hostId, route);
    }

    /** The id of a host with this address, unless another in its VLAN has that. */
    public static int usualHostId(long mac) {
        return 1 + Math.floorMod(Hashing.murmur3_32().hashLong(mac).asInt(), MAX_HOST_ID);
    }

    /** Tells whether a switch would take a frame with this destination and tag for labelled, if it came by a link. */
    public static boolean isLike(long dstMac, int vid) {
        return vid >= ARRIVED_VID && vid <= LAST_VID && (dstMac & FORM_MASK) == FORM;
    }

    /** The label of a frame that was seen on a link, without its route. */
    public static Optional<Label> on(Frame frame) {
        return isLike(frame.dstMac(), frame.vlan()) ? Optional.of(in(frame.dstMac())) : Optional.empty();
    }

    /** The same from a labelled frame's destination. */
    public static Label in(long dstMac) {
        long bits = dstMac >>> FORM_SHIFT + 2 << FORM_SHIFT | dstMac & BELOW_FORM;
        int vlan = (int) (bits >>> VLAN_SHIFT) & FIELD;
        return of(Kind.values()[(int) (bits >>> KIND_SHIFT)], vlan == NO_VLAN ? Frame.UNTAGGED : vlan,
                (int) (bits >>> ID_SHIFT) & FIELD, Digits.NONE);
    }

    /** Lays 46 bits out as an address, round the two of its form. */
    static long spread(long bits) {
        return bits >>> FORM_SHIFT << FORM_SHIFT + 2 | bits & BELOW_FORM;
    }

    public int vid() {
        return ARRIVED_VID + route().length();
    }

    public long dstMac() {
        return FORM | spread((long) kind().ordinal() << KIND_SHIFT | (long) (vlan() & FIELD) << VLAN_SHIFT
                | (long) hostId() << ID_SHIFT | route().low());
    }

    /** Empty if the frame keeps its own. */
    public OptionalLong srcMac() {
        return srcMac(route());
    }

    /** The same for any label with these digits. */
    public static OptionalLong srcMac(Digits route) {
        return route.length() > Digits.MAX_LOW ? OptionalLong.of(FORM | spread(route.high())) : OptionalLong.empty();
    }

    public byte[] onto(Frame frame) {
        return frame.readdressed(dstMac(), srcMac().orElse(frame.srcMac()), vid()).bytes();
    }
}
