package org.scmptcp.app.install;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.onosproject.core.DefaultApplicationId;
import org.onosproject.net.intent.Key;

class IntentKeysTest {
    private final Set<Key> stored = new HashSet<>();
    private long nowMs;
    private final IntentKeys keys = new IntentKeys(
            id -> Key.of("key" + id, new DefaultApplicationId(7, "test")), stored::contains, () -> nowMs);

    @Test
    void endlessChurnUsesOnlyAsManyKeysAsAreLiveOrResting() {
        Set<Key> used = new HashSet<>();
        for (long id = 0; id < 1000; id++, nowMs += 1000) {
            used.add(keys.of(id));
            keys.release(id - 5);
        }
        assertEquals(5 + IntentKeys.REST_MS / 1000, used.size());
    }

    @Test
    void keyWaitsUntilItsIntentIsPurged() {
        Key first = keys.of(1);
        stored.add(first);
        keys.release(1);
        nowMs += IntentKeys.REST_MS;
        assertNotEquals(first, keys.of(2));

        stored.clear();
        nowMs += IntentKeys.REST_MS;
        assertEquals(first, keys.of(3));
        assertEquals(first, keys.of(3));
    }
}
