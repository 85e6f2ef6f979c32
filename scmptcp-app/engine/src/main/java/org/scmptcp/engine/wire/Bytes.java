package org.scmptcp.engine.wire;

/** Big-endian reads and writes. */
final class Bytes {
    private Bytes() {
    }

    static int u8(byte[] bytes, int offset) {
        return bytes[offset] & 0xff;
    }

    static int u16(byte[] bytes, int offset) {
        return (int) read(bytes, offset, 2);
    }

    static int i32(byte[] bytes, int offset) {
        return (int) read(bytes, offset, 4);
    }

    static long read(byte[] bytes, int offset, int length) {
        long value = 0;
        for (int i = offset; i < offset + length; i++) {
            value = value << 8 | u8(bytes, i);
        }
        return value;
    }

    static void put16(byte[] bytes, int offset, int value) {
        bytes[offset] = (byte) (value >> 8);
        bytes[offset + 1] = (byte) value;
    }
}
