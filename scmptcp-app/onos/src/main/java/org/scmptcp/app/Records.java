package org.scmptcp.app;

import com.google.common.collect.Maps;
import java.io.DataInput;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.engine.settings.Setting;
import org.slf4j.LoggerFactory;

/**
 * Values that outlive the engine. Each begins with the number of its format. They hold MPTCP keys, so they are secret.
 * Any thread may call, and no call blocks.
 */
interface Records {
    void put(String key, byte[] value);

    void remove(String key);

    /** A copy of the map. The values are shared, and must not be changed. */
    Map<String, byte[]> all();

    /** Why records were lost, or are not being kept, as a sentence for the operator. */
    Optional<String> problem();

    /** Gives a reader each record under a prefix, by the rest of its key. One that it refuses is logged. */
    default void read(String prefix, Reader reader) {
        Maps.filterKeys(all(), key -> key.startsWith(prefix)).forEach((key, bytes) -> {
            try {
                reader.read(key.substring(prefix.length()), bytes);
            } catch (IOException | IllegalArgumentException e) {
                LoggerFactory.getLogger(Records.class)
                        .warn("The record {} cannot be read: {}", Setting.quote(key), e.toString());
            }
        });
    }

    /** Reads a value's first byte, and refuses any other format. */
    static void readFormat(DataInput in, int known) throws IOException {
        int format = in.readUnsignedByte();
        if (format != known) {
            throw new IOException("it has format " + format + ", and this release reads " + known);
        }
    }

    /** Takes one record. */
    interface Reader {
        void read(String name, byte[] bytes) throws IOException;
    }
}
