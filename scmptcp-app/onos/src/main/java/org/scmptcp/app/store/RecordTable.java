package org.scmptcp.app.store;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Maps;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.scmptcp.engine.settings.Setting;
import org.slf4j.LoggerFactory;

/**
 * The {@link Records} under one prefix, as a bounded map that writes its changes through. A record is the format's
 * number in a byte, and then what the writer writes. One that cannot be read is logged, and stays where it is, since
 * it may be a later release's. The owner does the locking.
 *
 * @param <K> the key, whose text follows the prefix
 * @param <V> the value
 */
public final class RecordTable<K, V> {
    private static final int FORMAT = 1;

    /** Writes a value. */
    @FunctionalInterface
    public interface Writer<V> {
        void write(V value, DataOutput out) throws IOException;
    }

    /** Reads a value, or refuses it with either kind of exception. */
    @FunctionalInterface
    public interface Reader<V> {
        V read(DataInput in) throws IOException, IllegalArgumentException;
    }

    private final Records records;
    private final String prefix;
    private final int limit;
    private final Writer<V> writer;
    private final Map<K, V> values = new HashMap<>();

    public RecordTable(
            Records records, String prefix, int limit, Function<String, K> keys, Reader<V> reader, Writer<V> writer) {
        this.records = records;
        this.prefix = prefix;
        this.limit = limit;
        this.writer = writer;
        Maps.filterKeys(records.all(), name -> name.startsWith(prefix)).forEach((name, bytes) -> {
            try {
                DataInput in = new DataInputStream(new ByteArrayInputStream(bytes));
                int format = in.readUnsignedByte();
                checkArgument(format == FORMAT, "it has format %s, and this release reads %s", format, FORMAT);
                values.put(keys.apply(name.substring(prefix.length())), reader.read(in));
            } catch (IOException | IllegalArgumentException e) {
                LoggerFactory.getLogger(getClass())
                        .warn("The record {} cannot be read: {}", Setting.quote(name), e.toString());
            }
        });
    }

    /** A view, which cannot be changed. */
    public Map<K, V> asMap() {
        return Collections.unmodifiableMap(values);
    }

    public boolean isFull() {
        return values.size() >= limit;
    }

    /** Tells whether the table has changed. A full one takes no new key. */
    public boolean put(K key, V value) {
        if (isFull() && !values.containsKey(key) || value.equals(values.put(key, value))) {
            return false;
        }
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        try {
            out.writeByte(FORMAT);
            writer.write(value, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        records.put(prefix + key, out.toByteArray());
        return true;
    }

    /** Tells whether the table has changed. */
    public boolean remove(K key) {
        boolean present = values.remove(key) != null;
        if (present) {
            records.remove(prefix + key);
        }
        return present;
    }
}
