package org.scmptcp.app.store;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Ints;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * The layout of the file of records: a header, then one entry for each change, of which a key's last counts.
 *
 * <p>The header is "scMPTCP records" and the format's number in one byte. An entry is the length of its body, the
 * CRC-32C of that length, the body, and the body's CRC-32C. The body is the key as {@link java.io.DataOutput} writes a
 * string, a byte that is 0 for a removal, and the value. Numbers have four bytes, the highest first.
 */
final class RecordLog {
    static final int MAX_BODY_BYTES = 1 << 28;
    private static final byte[] NAME = "scMPTCP records".getBytes(StandardCharsets.US_ASCII);
    private static final int FORMAT = 1;

    private RecordLog() {
    }

    static void writeHeader(OutputStream out) throws IOException {
        out.write(NAME);
        out.write(FORMAT);
    }

    /** A null value stands for a removal. */
    static void writeEntry(OutputStream out, String key, byte[] value) throws IOException {
        ByteArrayDataOutput body = ByteStreams.newDataOutput();
        body.writeUTF(key);
        body.writeBoolean(value != null);
        body.write(value == null ? new byte[0] : value);
        byte[] bytes = body.toByteArray();
        writeChecked(out, Ints.toByteArray(bytes.length));
        writeChecked(out, bytes);
    }

    /**
     * Applies the entries to a map. A last entry that is cut short is what a crash leaves, and is ignored.
     *
     * @throws IOException if the file is of another kind or format, or damaged; the entries before that are applied
     */
    static void read(InputStream in, Map<String, byte[]> records) throws IOException {
        if (!Arrays.equals(in.readNBytes(NAME.length), NAME)) {
            throw new IOException("it is not a file of records");
        }
        int format = in.read();
        if (format != FORMAT) {
            throw new IOException("it has format " + format + ", and this release reads " + FORMAT);
        }
        for (long number = 1;; number++) {
            Optional<byte[]> body = readBody(in, number);
            if (body.isEmpty()) {
                return;
            }
            DataInputStream fields = new DataInputStream(new ByteArrayInputStream(body.get()));
            String key = fields.readUTF();
            if (fields.readBoolean()) {
                records.put(key, fields.readAllBytes());
            } else {
                records.remove(key);
            }
        }
    }

    private static Optional<byte[]> readBody(InputStream in, long number) throws IOException {
        Optional<Integer> length = readChecked(in, Integer.BYTES, number).map(Ints::fromByteArray);
        if (length.filter(bytes -> bytes < 0 || bytes > MAX_BODY_BYTES).isPresent()) {
            throw new IOException("entry " + number + " is longer than " + MAX_BODY_BYTES + " bytes");
        }
        return length.isEmpty() ? Optional.empty() : readChecked(in, length.get(), number);
    }

    private static void writeChecked(OutputStream out, byte[] bytes) throws IOException {
        out.write(bytes);
        out.write(checksum(bytes));
    }

    private static Optional<byte[]> readChecked(InputStream in, int length, long number) throws IOException {
        byte[] bytes = in.readNBytes(length);
        byte[] stored = in.readNBytes(Integer.BYTES);
        if (stored.length < Integer.BYTES) {
            return Optional.empty();
        }
        if (!Arrays.equals(stored, checksum(bytes))) {
            throw new IOException("entry " + number + " is damaged");
        }
        return Optional.of(bytes);
    }

    private static byte[] checksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return Ints.toByteArray((int) crc.getValue());
    }
}
