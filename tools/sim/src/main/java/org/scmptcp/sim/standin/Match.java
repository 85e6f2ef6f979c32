package org.scmptcp.sim.standin;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** A rule's match, which keeps its bytes for the reports. Two are equal if those are. */
final class Match {
    private static final int BASIC_CLASS = 0x8000;
    /** Those by which a table looks rules up, the most telling first. */
    private static final int[] KEYS = {Packet.TCP_SRC, Packet.ETH_DST, Packet.VLAN_VID, Packet.IN_PORT};

    final byte[] bytes;
    /** A field's number, its mask and its value, for each field. */
    private final long[] terms;

    /** Reads it, and its padding. An address of IPv6 is left out, since no frame has the type that it needs. */
    Match(ByteBuffer in) {
        int length = in.getChar(in.position() + 2);
        bytes = new byte[(length + 7) / 8 * 8];
        in.get(bytes);
        List<Long> read = new ArrayList<>();
        for (int at = 4; at < length; at += 4 + (bytes[at + 3] & 0xff)) {
            int field = (bytes[at + 2] & 0xff) >> 1;
            boolean masked = (bytes[at + 2] & 1) == 1;
            int size = (bytes[at + 3] & 0xff) / (masked ? 2 : 1);
            if (Packet.number(bytes, at, 2) != BASIC_CLASS || field >= Packet.TCP_FLAGS) {
                throw new UnsupportedOperationException("a match on an extension");
            }
            if (size <= Long.BYTES) {
                long mask = masked ? Packet.number(bytes, at + 4 + size, size) : -1;
                read.addAll(List.of((long) field, mask, Packet.number(bytes, at + 4, size) & mask));
            }
        }
        terms = Longs.toArray(read);
    }

    boolean takes(Packet packet) {
        for (int i = 0; i < terms.length; i += 3) {
            if ((packet.get((int) terms[i]) & terms[i + 1]) != terms[i + 2]) {
                return false;
            }
        }
        return true;
    }

    /** The one value that it allows a field, or -1. */
    long exact(int field) {
        for (int i = 0; i < terms.length; i += 3) {
            if (terms[i] == field && terms[i + 1] == -1) {
                return terms[i + 2];
            }
        }
        return -1;
    }

    /** A field that it matches exactly, or else one that is always 0. */
    int keyField() {
        return IntStream.of(KEYS).filter(field -> exact(field) >= 0).findFirst().orElse(Packet.CT_STATE);
    }

    /** The flow that it names, if it names one. */
    Optional<Tuple> tuple() {
        if (IntStream.rangeClosed(Packet.IPV4_SRC, Packet.TCP_DST).anyMatch(field -> exact(field) < 0)) {
            return Optional.empty();
        }
        return Optional.of(Tuple.of(Frame.UNTAGGED, address(Packet.IPV4_SRC), (int) exact(Packet.TCP_SRC),
                address(Packet.IPV4_DST), (int) exact(Packet.TCP_DST)));
    }

    private Address address(int field) {
        return Address.of(Ints.toByteArray((int) exact(field)));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Match && Arrays.equals(bytes, ((Match) other).bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }
}
