package org.scmptcp.engine.wire;

/** The Internet checksum's arithmetic (RFC 1071 and RFC 1624). */
final class Checksums {
    private Checksums() {
    }

    /** The one's-complement sum of an even number of bytes. */
    static int sum(byte[] bytes, int offset, int length) {
        long sum = 0;
        for (int i = offset; i < offset + length; i += 2) {
            sum += Bytes.u16(bytes, i);
        }
        return fold(sum);
    }

    /** Corrects the checksum at {@code offset} after words that added up to one sum came to add up to another. */
    static void adjust(byte[] bytes, int offset, int oldSum, int newSum) {
        long sum = (~Bytes.u16(bytes, offset) & 0xffff) + (~fold(oldSum) & 0xffff) + fold(newSum);
        Bytes.put16(bytes, offset, ~fold(sum));
    }

    static int fold(long sum) {
        long folded = sum;
        while (folded >> 16 != 0) {
            folded = (folded & 0xffff) + (folded >> 16);
        }
        return (int) folded;
    }
}
