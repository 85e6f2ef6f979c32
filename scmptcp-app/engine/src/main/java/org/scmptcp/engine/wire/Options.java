package org.scmptcp.engine.wire;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/** What a segment's TCP options say about MPTCP. After a malformed option, they say nothing. */
public final class Options {
    static final int MPTCP = 30;
    private static final int END = 0;
    static final int NOP = 1;
    private static final Set<Integer> SIGNATURES = Set.of(19, 29);
    private static final Set<Integer> OTHER_KNOWN_KINDS = Set.of(2, 3, 4, 5, 8, 28, 34, 172, 174, 254);
    private static final int MP_CAPABLE = 0;
    private static final int MP_JOIN = 1;
    private static final int DSS = 2;
    private static final int MP_FASTCLOSE = 7;
    private static final int FLAG_C = 0x20;
    private static final int LAST_STANDARD_SUBTYPE = 8;

    /** Alignment needs three NOPs at most, and the shortest MP_CAPABLE has four bytes. */
    private static final int BLANKED_NOPS = 4;

    private final boolean syn;
    private final boolean ack;
    private int usedBytes;
    private boolean anyMptcp;
    private boolean dss;
    private boolean signed;
    private boolean join;
    private boolean backup;
    private boolean blanked;
    private boolean deniesJoins;
    private byte addressId;
    private Defect defect;
    private Version capable;
    private Key senderKey;
    private Key receiverKey;
    private Key fastCloseKey;
    private Integer joinToken;
    private int joinNonce;
    private byte[] joinHmac;
    private PathInfo pathInfo;
    private int pathInfoOffset;
    private PathControl pathControl;
    private Command command;

    Options(byte[] bytes, int start, int end, boolean syn, boolean ack) {
        this.syn = syn;
        this.ack = ack;
        int offset = start;
        int nops = 0;
        while (offset < end && bytes[offset] != END) {
            int length = bytes[offset] == NOP ? 1 : offset + 1 < end ? Bytes.u8(bytes, offset + 1) : 0;
            if (bytes[offset] != NOP && (length < 2 || offset + length > end || !read(bytes, offset, length))) {
                defect = Defect.MALFORMED_OPTION;
                break;
            }
            nops = bytes[offset] == NOP ? nops + 1 : 0;
            blanked |= nops >= BLANKED_NOPS;
            offset += length;
        }
        usedBytes = offset - start;
    }

    public Optional<Defect> defect() {
        return Optional.ofNullable(defect);
    }

    /** Tells whether there is an option of MPTCP's kind, understood or not. */
    public boolean hasMptcp() {
        return anyMptcp;
    }

    /** Tells whether there is a data sequence signal, which shows that the sender takes the handshake for complete. */
    public boolean hasDss() {
        return dss && isSound();
    }

    /** The version in MP_CAPABLE. */
    public Optional<Version> capable() {
        return ifSound(capable);
    }

    public Optional<Key> senderKey() {
        return ifSound(senderKey);
    }

    public Optional<Key> receiverKey() {
        return ifSound(receiverKey);
    }

    /** MP_CAPABLE's flag C: its sender takes no joins at the address and port that it sends from. */
    public boolean deniesJoins() {
        return deniesJoins && isSound();
    }

    /** The receiver's key, if the sender closes the whole connection. */
    public Optional<Key> fastCloseKey() {
        return ifSound(fastCloseKey);
    }

    public boolean hasJoin() {
        return join && isSound();
    }

    /** Tells whether a join's sender wants it used only when the other subflows fail. */
    public boolean isBackup() {
        return backup;
    }

    /** The id of a join's source address. The first subflow's is 0. */
    public byte addressId() {
        return addressId;
    }

    /** Tells whether there is a run of NOPs, such as a firewall leaves where it strips an option. */
    public boolean hasBlankedOption() {
        return blanked;
    }

    /** The receiver's token in a join's SYN. */
    public Optional<Integer> joinToken() {
        return ifSound(joinToken);
    }

    public Optional<PathInfo> pathInfo() {
        return ifSound(pathInfo);
    }

    public Optional<PathControl> pathControl() {
        return ifSound(pathControl);
    }

    /** A command in mid-connection. Its tag is not checked. */
    public Optional<Command> command() {
        return ifSound(command);
    }

    /** The sender's random number in a join's SYN or SYN/ACK. */
    int joinNonce() {
        return joinNonce;
    }

    /** The sender's HMAC in a join's SYN/ACK or third ACK. */
    byte[] joinHmac() {
        return joinHmac;
    }

    /** Where in the frame the path info begins. */
    int pathInfoOffset() {
        return pathInfoOffset;
    }

    /** Tells whether an added option would leave the segment valid: TCP-MD5 and TCP-AO sign the header. */
    boolean mayGrow() {
        return isSound() && !signed;
    }

    /** The length of the options up to any end-of-list padding. */
    int usedBytes() {
        return usedBytes;
    }

    private boolean isSound() {
        return defect != Defect.MALFORMED_OPTION;
    }

    private <T> Optional<T> ifSound(T value) {
        return isSound() ? Optional.ofNullable(value) : Optional.empty();
    }

    /** Reads one option, and tells whether it is well formed. */
    private boolean read(byte[] bytes, int offset, int length) {
        int kind = Bytes.u8(bytes, offset);
        if (kind == MPTCP) {
            anyMptcp = true;
            return length >= 3 && readMptcp(bytes, offset, length);
        }
        if (SIGNATURES.contains(kind)) {
            signed = true;
        } else if (!OTHER_KNOWN_KINDS.contains(kind)) {
            defect = Defect.UNKNOWN_OPTION;
        }
        return true;
    }

    private boolean readMptcp(byte[] bytes, int offset, int length) {
        int type = Bytes.u8(bytes, offset + 2);
        if (type >> 4 == MP_CAPABLE) {
            return readCapable(bytes, offset, length);
        }
        if (type >> 4 == MP_JOIN) {
            return readJoin(bytes, offset, length);
        }
        dss |= type >> 4 == DSS;
        if (type >> 4 == MP_FASTCLOSE && length == 12) {
            fastCloseKey = new Key(Bytes.read(bytes, offset + 4, 8));
        }
        // Ours stand on SYNs only, which keeps v0's subtype 8 apart from v1's MP_TCPRST.
        if (syn && Version.isOurs(type)) {
            return readOurs(bytes, offset, length);
        }
        if (!syn && length == Command.BYTES && Version.isCommand(type)) {
            command = Command.decode(bytes, offset);
        } else if (type >> 4 > LAST_STANDARD_SUBTYPE) {
            defect = Defect.UNKNOWN_OPTION;
        }
        return true;
    }

    private boolean readCapable(byte[] bytes, int offset, int length) {
        Optional<Version> version = Version.of(bytes[offset + 2] & 0xf);
        if (version.isEmpty()) {
            defect = Defect.UNKNOWN_OPTION;
            return true;
        }
        boolean v1 = version.get() == Version.V1;
        boolean fits = syn ? length == (v1 && !ack ? 4 : 12) : length == 20 || v1 && (length == 22 || length == 24);
        if (!fits || capable != null || join) {
            return false;
        }
        capable = version.get();
        deniesJoins = v1 && (bytes[offset + 3] & FLAG_C) != 0;
        senderKey = length >= 12 ? new Key(Bytes.read(bytes, offset + 4, 8)) : null;
        receiverKey = length >= 20 ? new Key(Bytes.read(bytes, offset + 12, 8)) : null;
        return true;
    }

    private boolean readJoin(byte[] bytes, int offset, int length) {
        if (length != (!syn ? 24 : ack ? 16 : 12) || capable != null || join) {
            return false;
        }
        join = true;
        backup = syn && (bytes[offset + 2] & 1) != 0;
        addressId = syn ? bytes[offset + 3] : 0;
        joinToken = length == 12 ? Integer.valueOf(Bytes.i32(bytes, offset + 4)) : null;
        joinNonce = syn ? Bytes.i32(bytes, offset + length - 4) : 0;
        joinHmac = length == 12 ? null : Arrays.copyOfRange(bytes, offset + 4, offset + (syn ? 12 : 24));
        return true;
    }

    private boolean readOurs(byte[] bytes, int offset, int length) {
        if (length == PathControl.BYTES) {
            pathControl = PathControl.decode(Bytes.u8(bytes, offset + 3));
            return true;
        }
        if (length != PathInfo.BYTES || Bytes.u8(bytes, offset + 3) > PathControl.MAX_PATH_ID
                || bytes[offset + 4] == 0) {
            return false;
        }
        pathInfoOffset = offset;
        pathInfo = PathInfo.of(Bytes.u8(bytes, offset + 3), Bytes.u8(bytes, offset + 4));
        return true;
    }
}
