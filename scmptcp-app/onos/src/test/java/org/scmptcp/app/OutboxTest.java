package org.scmptcp.app;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OutboxTest {
    @Test
    void theOutboxKeepsTheOrderInBoundedBatchesThoughOneFails() {
        Deque<Runnable> tasks = new ArrayDeque<>();
        List<List<Integer>> batches = new ArrayList<>();
        Outbox<Integer> outbox = new Outbox<>(tasks::add, item -> 1024 - Outbox.ITEM_BYTES, batch -> {
            batches.add(batch);
            if (batches.size() == 1) {
                throw new IllegalStateException();
            }
        });
        List<Integer> taken = IntStream.range(0, 20_000).filter(outbox::offer).boxed().collect(toList());
        assertEquals(List.of(Outbox.MAX_BYTES / 1024, 1), List.of(taken.size(), tasks.size()));

        assertThrows(IllegalStateException.class, tasks.remove()::run);
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
        assertEquals(taken, batches.stream().flatMap(List::stream).collect(toList()));
        assertEquals(Outbox.MAX_BYTES / Outbox.BATCH_BYTES, batches.size());
        assertTrue(outbox.offer(0) && tasks.size() == 1);
    }
}
