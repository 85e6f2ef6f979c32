package org.scmptcp.engine.sflow;

import java.nio.ByteBuffer;

/** Reads one part of a datagram in XDR (RFC 4506), and never past that part's end. */
final class Xdr {
    private final ByteBuffer datagram;
    private final String name;
    private final int end;
    private int at;

    Xdr(byte[] bytes, int offset, int length) {
        this(ByteBuffer.wrap(bytes, offset, length).slice(), "datagram", 0, length);
    }

    private Xdr(ByteBuffer datagram, String name, int start, int end) {
        this.datagram = datagram;
        this.name = name;
        this.at = start;
        this.end = end;
    }

    long u32() throws SflowException {
        return Integer.toUnsignedLong(datagram.getInt(advance(4)));
    }

    long u64() throws SflowException {
        return datagram.getLong(advance(8));
    }

    void skipWords(int words) throws SflowException {
        advance(4 * words);
    }

    byte[] bytes(int length) throws SflowException {
        int start = advance(length);
        byte[] bytes = new byte[length];
        datagram.duplicate().position(start).get(bytes);
        return bytes;
    }

    byte[] rest() throws SflowException {
        return bytes(end - at);
    }

    /** Reads a length, and steps over that many bytes and their padding. Some agents omit the last padding. */
    Xdr part(String partName) throws SflowException {
        long length = u32();
        if (length > end - at) {
            throw badWord("a " + partName + " claims " + length + " bytes, but its " + name + " has " + (end - at)
                    + " left");
        }
        Xdr part = new Xdr(datagram, partName, at, at + (int) length);
        at = (int) Math.min(end, at + (length + 3) / 4 * 4);
        return part;
    }

    /** Blames the word that was read last. */
    SflowException badWord(String cause) {
        return new SflowException(at - 4, cause);
    }

    private int advance(int length) throws SflowException {
        if (length > end - at) {
            throw new SflowException(end, "the " + name + " ends too early");
        }
        at += length;
        return at - length;
    }
}
