package org.scmptcp.inspect.capture;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** A window that moves forward over a file, gzipped or not. Reads are relative to the window's start. */
final class Input {
    private static final int CHUNK_BYTES = 1 << 16;
    private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};

    private InputStream stream;
    private ByteBuffer window = ByteBuffer.allocate(CHUNK_BYTES);
    private int start;
    private int end;
    private long offset;

    Input(InputStream file) throws CaptureException {
        try {
            PushbackInputStream peeked = new PushbackInputStream(file, GZIP_MAGIC.length) {
                /** Gzip stops between two members if this is 0, as it can be on a pipe that has more to come. */
                @Override
                public int available() {
                    return 1;
                }
            };
            byte[] magic = peeked.readNBytes(GZIP_MAGIC.length);
            peeked.unread(magic);
            stream = Arrays.equals(magic, GZIP_MAGIC) ? new GZIPInputStream(peeked, CHUNK_BYTES) : peeked;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Reads until the window has this many bytes, and tells whether the file had them. The caller bounds them. */
    boolean has(int bytes) throws CaptureException {
        if (end - start >= bytes) {
            return true;
        }
        ByteBuffer next = bytes <= window.capacity() ? window : ByteBuffer.allocate(2 * bytes).order(window.order());
        System.arraycopy(window.array(), start, next.array(), 0, end - start);
        window = next;
        end -= start;
        start = 0;
        try {
            while (end < bytes) {
                int read = stream.read(window.array(), end, window.capacity() - end);
                if (read < 0) {
                    return false;
                }
                end += read;
            }
        } catch (IOException e) {
            throw failure(e);
        }
        return true;
    }

    void require(int bytes, String part) throws CaptureException {
        if (!has(bytes)) {
            throw error(0, "the file is cut off inside " + part);
        }
    }

    void skip(long bytes, String part) throws CaptureException {
        for (long left = bytes; left > 0; left -= CHUNK_BYTES) {
            int step = (int) Math.min(left, CHUNK_BYTES);
            require(step, part);
            start += step;
            offset += step;
        }
    }

    CaptureException error(int at, String cause) {
        return new CaptureException(offset + at, cause);
    }

    private CaptureException failure(IOException e) {
        String cause = e instanceof EOFException ? "the file is cut off inside its gzip stream"
                : (e instanceof ZipException ? "the gzip stream is damaged: " : "reading failed: ") + e.getMessage();
        return error(end - start, cause);
    }

    void setOrder(ByteOrder order) {
        window.order(order);
    }

    /** Four bytes in the order in which they stand, whatever the file's byte order. */
    int magic(int at) {
        int value = window.getInt(start + at);
        return window.order() == ByteOrder.BIG_ENDIAN ? value : Integer.reverseBytes(value);
    }

    int u8(int at) {
        return window.get(start + at) & 0xff;
    }

    int u16(int at) {
        return window.getChar(start + at);
    }

    long u32(int at) {
        return Integer.toUnsignedLong(window.getInt(start + at));
    }

    long i64(int at) {
        return window.getLong(start + at);
    }

    int available() {
        return end - start;
    }

    byte[] copy(int at, int length) {
        return Arrays.copyOfRange(window.array(), start + at, start + at + length);
    }
}
