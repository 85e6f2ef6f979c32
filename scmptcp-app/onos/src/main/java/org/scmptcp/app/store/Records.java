package org.scmptcp.app.store;

import java.util.Map;

/**
 * Values that outlive the engine. Each begins with the number of its format. They hold MPTCP keys, so they are secret.
 * Any thread may call, and no call blocks.
 */
public interface Records {
    void put(String key, byte[] value);

    void remove(String key);

    /** A copy of the map. The values are shared, and must not be changed. */
    Map<String, byte[]> all();
}
