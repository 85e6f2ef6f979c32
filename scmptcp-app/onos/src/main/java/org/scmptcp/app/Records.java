package org.scmptcp.app;

import java.io.DataInput;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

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

    /** Reads a value's first byte, and refuses any other format. */
    static void readFormat(DataInput in, int known) throws IOException {
        int format = in.readUnsignedByte();
        if (format != known) {
            throw new IOException("it has format " + format + ", and this release reads " + known);
        }
    }
}
