package org.scmptcp.inspect;

import java.util.Arrays;
import java.util.List;
import org.scmptcp.engine.wire.Address;

/** The fields of the standard options that explain a connection, and that the engine has no use for. */
final class Signals {
    private static final int END = 0;
    private static final int NOP = 1;
    private static final int WINDOW_SCALE = 3;
    private static final int MPTCP = 30;
    private static final int MP_CAPABLE = 0;
    private static final int MP_JOIN = 1;
    private static final int DSS = 2;
    private static final int ADD_ADDR = 3;
    private static final int MP_PRIO = 5;
    private static final int MP_FAIL = 6;
    private static final int MP_TCPRST = 8;
    private static final int HMAC_BYTES = 8;
    private static final int COMMAND_BYTES = 16;
    /** RFC 8684, section 3.6. */
    private static final List<String> RESET_REASONS = List.of("unspecified error", "MPTCP-specific error",
            "lack of resources", "administratively prohibited", "too much outstanding data",
            "unacceptable performance", "middlebox interference");

    int windowShift;
    /** MP_CAPABLE's C flag: the sender takes no joins at this address and port. */
    boolean deniesJoins;
    boolean failed;
    /** A mapping of length 0, by which the sender turns to plain TCP. */
    boolean infiniteMapping;
    /** Each of these is null if the segment does not say. */
    Boolean backup;
    String resetReason;
    Announcement announcement;
    /** The bytes of an option of a subtype that only we use at this length, for checking a command's tag. */
    byte[] command;

    /** Reads a list of options, and returns where its last whole option ends. */
    int read(byte[] bytes, int start, int end) {
        int at = start;
        while (at < end && bytes[at] != END) {
            int length = bytes[at] == NOP ? 1 : at + 1 < end ? u8(bytes, at + 1) : 0;
            if (at + length > end || length < 2 && bytes[at] != NOP) {
                break;
            }
            if (bytes[at] == MPTCP && length >= 3) {
                readMptcp(bytes, at, length);
            } else if (bytes[at] == WINDOW_SCALE && length == 3) {
                windowShift = u8(bytes, at + 2);
            }
            at += length;
        }
        return at;
    }

    private void readMptcp(byte[] bytes, int at, int length) {
        int subtype = u8(bytes, at + 2) >> 4;
        int low = bytes[at + 2] & 0xf;
        int fourth = length > 3 ? u8(bytes, at + 3) : 0;
        if (subtype == MP_CAPABLE) {
            deniesJoins = low == 1 && (fourth & 0x20) != 0;
        } else if (subtype == MP_PRIO || subtype == MP_JOIN && length <= 16) {
            backup = (low & 1) != 0;
        } else if (subtype == DSS && (fourth & 0x04) != 0) {
            int ackBytes = (fourth & 0x01) == 0 ? 0 : (fourth & 0x02) == 0 ? 4 : 8;
            int dataLengthAt = 4 + ackBytes + ((fourth & 0x08) == 0 ? 4 : 8) + 4;
            infiniteMapping = dataLengthAt + 2 <= length && u16(bytes, at + dataLengthAt) == 0;
        } else if (subtype == ADD_ADDR) {
            // The low bits are 4 or 6 in v0. In v1 they are 1 for an echo, and 0 if an HMAC follows.
            int body = length - 4 - (low == 0 ? HMAC_BYTES : 0);
            int addressBytes = body >= 16 ? 16 : 4;
            if (body == addressBytes || body == addressBytes + 2) {
                announcement = new Announcement(fourth, Address.at(bytes, at + 4, addressBytes),
                        body == addressBytes ? null : Integer.valueOf(u16(bytes, at + 4 + addressBytes)), low == 1);
            }
        } else if (subtype == MP_FAIL) {
            failed = true;
        } else if (subtype == MP_TCPRST && length == 4) {
            resetReason = fourth < RESET_REASONS.size() ? RESET_REASONS.get(fourth) : "reason " + fourth;
        } else if (subtype >= MP_TCPRST && length == COMMAND_BYTES) {
            command = Arrays.copyOfRange(bytes, at, at + length);
        }
    }

    private static int u8(byte[] bytes, int at) {
        return bytes[at] & 0xff;
    }

    private static int u16(byte[] bytes, int at) {
        return u8(bytes, at) << 8 | u8(bytes, at + 1);
    }

    /** An ADD_ADDR option. */
    static final class Announcement {
        final int id;
        final Address address;
        /** Null if it is the first subflow's. */
        final Integer port;
        final boolean echo;

        Announcement(int id, Address address, Integer port, boolean echo) {
            this.id = id;
            this.address = address;
            this.port = port;
            this.echo = echo;
        }
    }
}
