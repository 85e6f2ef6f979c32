package org.scmptcp.engine.util;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BoundedTableTest {
    private long nowMs;

    @Test
    void agreesWithAListOfKeysAndTimes() {
        Random random = new Random(1);
        BoundedTable<Integer, Integer> table = new BoundedTable<>(8, () -> nowMs);
        List<Map.Entry<Integer, Long>> expected = new ArrayList<>();
        for (; nowMs < 20_000; nowMs += random.nextInt(10)) {
            int key = random.nextInt(16);
            assertEquals(expected.stream().filter(entry -> entry.getKey() == key)
                    .mapToLong(entry -> nowMs - entry.getValue()).findAny().orElse(Long.MAX_VALUE), table.ageMs(key));
            boolean present = expected.removeIf(entry -> entry.getKey() == key);
            if (random.nextInt(5) == 0) {
                assertEquals(present, table.remove(key));
                table.expire(40);
                expected.removeIf(entry -> nowMs - entry.getValue() >= 40);
            } else {
                expected.add(Map.entry(key, nowMs));
                assertEquals(expected.size() > 8, table.put(key, key));
                expected.subList(0, Math.max(0, expected.size() - 8)).clear();
            }
            assertEquals(Lists.transform(expected, Map.Entry::getKey), table.values());
        }
    }
}
