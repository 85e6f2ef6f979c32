package org.scmptcp.engine.flow;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class SlotSetTest {
    @Test
    void agreesWithASortedSet() {
        Random random = new Random(1);
        SlotSet slots = new SlotSet();
        Set<Integer> expected = new TreeSet<>();
        for (int i = 0; i < 5000; i++) {
            int slot = random.nextInt(200);
            if (random.nextInt(10) < (i / 1000 % 2 == 0 ? 9 : 1)) {
                slots.add(slot);
                expected.add(slot);
            } else {
                slots.remove(slot);
                expected.remove(slot);
            }
            assertEquals(List.copyOf(expected), slots.stream().boxed().collect(toList()));
        }
    }
}
