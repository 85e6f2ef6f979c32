package org.scmptcp.app.runtime;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BatchQueueTest {
    @Test
    void theOrderIsKeptInBoundedBatchesThoughOneFails() {
        Deque<Runnable> tasks = new ArrayDeque<>();
        List<List<Integer>> batches = new ArrayList<>();
        BatchQueue<Integer> queue = new BatchQueue<>(tasks::add, 1000, 100, item -> 10, batch -> {
            batches.add(batch);
            if (batches.size() == 1) {
                throw new IllegalStateException();
            }
        });
        List<Integer> taken = IntStream.range(0, 200).filter(queue::offer).boxed().collect(toList());
        assertEquals(List.of(100, 1), List.of(taken.size(), tasks.size()));

        assertThrows(IllegalStateException.class, tasks.remove()::run);
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
        assertEquals(Lists.partition(taken, 10), batches);
        assertTrue(queue.offer(0) && tasks.size() == 1);
    }
}
