package org.scmptcp.inspect.report;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Sorts more records than fit in memory, by a merge sort whose runs lie in one temporary file. Records with the same
 * position keep their order. The merge takes one part of memory for a thousand parts of records.
 */
final class Spool implements Closeable {
    private static final int BYTES_PER_OBJECT = 64;

    private final int runBytes;
    private final List<Record> unsorted = new ArrayList<>();
    /** Where each run begins in the file, and how many records it has. */
    private final List<Map.Entry<Long, Integer>> runs = new ArrayList<>();
    private FileChannel file;
    private long unsortedBytes;
    private long added;

    Spool(int runBytes) {
        this.runBytes = runBytes;
    }

    void add(long position, byte[] bytes) throws IOException {
        unsorted.add(new Record(position, added++, bytes));
        unsortedBytes += bytes.length + BYTES_PER_OBJECT;
        if (unsortedBytes >= runBytes) {
            writeRun();
        }
    }

    Iterator<byte[]> sorted() {
        unsorted.sort(Record.ORDER);
        List<Iterator<Record>> sources = new ArrayList<>(List.of(unsorted.iterator()));
        runs.forEach(run -> sources.add(new Run(run.getKey(), run.getValue())));
        return Iterators.transform(Iterators.mergeSorted(sources, Record.ORDER), record -> record.bytes);
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }

    private void writeRun() throws IOException {
        if (file == null) {
            // On Unix this option unlinks the file at once, so not even a killed run leaves it behind.
            file = FileChannel.open(Files.createTempFile("scmptcp-inspect", null), READ, WRITE, DELETE_ON_CLOSE);
        }
        runs.add(Map.entry(file.position(), unsorted.size()));
        unsorted.sort(Record.ORDER);
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16));
        for (Record record : unsorted) {
            out.writeLong(record.position);
            out.writeLong(record.serial);
            out.writeInt(record.bytes.length);
            out.write(record.bytes);
        }
        out.flush();
        unsorted.clear();
        unsortedBytes = 0;
    }

    private static final class Record {
        static final Comparator<Record> ORDER =
                Comparator.<Record>comparingLong(record -> record.position).thenComparingLong(record -> record.serial);

        final long position;
        final long serial;
        final byte[] bytes;

        Record(long position, long serial, byte[] bytes) {
            this.position = position;
            this.serial = serial;
            this.bytes = bytes;
        }
    }

    private final class Run extends AbstractIterator<Record> {
        private final DataInputStream in;
        private int left;

        Run(long offset, int records) {
            in = new DataInputStream(new BufferedInputStream(new Tail(offset), 1 + runBytes / 1000));
            left = records;
        }

        @Override
        protected Record computeNext() {
            try {
                return left-- == 0
                        ? endOfData() : new Record(in.readLong(), in.readLong(), in.readNBytes(in.readInt()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** The file from an offset on. Each has its own position, so that all runs share one descriptor. */
    private final class Tail extends InputStream {
        private long offset;

        Tail(long offset) {
            this.offset = offset;
        }

        @Override
        public int read(byte[] bytes, int start, int length) throws IOException {
            int read = file.read(ByteBuffer.wrap(bytes, start, length), offset);
            offset += Math.max(0, read);
            return read;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }
    }
}
