package org.scmptcp.app.runtime;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/**
 * The application's one kind of bounded queue. It is emptied in batches, one at a time, so the order is kept, and the
 * executor's other work waits for one batch at most. An item waits for no timer: a batch is whatever came while the
 * one before was being taken.
 *
 * @param <T> the type of its items
 */
public final class BatchQueue<T> {
    private final Executor executor;
    private final int capacity;
    private final int batchWeight;
    private final ToIntFunction<T> weigher;
    private final Consumer<List<T>> consumer;
    private final Deque<T> items = new ArrayDeque<>();
    private int weight;
    private boolean busy;

    /** The capacity and the batch's weight are in the weigher's unit. */
    public BatchQueue(Executor executor, int capacity, int batchWeight, ToIntFunction<T> weigher,
            Consumer<List<T>> consumer) {
        this.executor = executor;
        this.capacity = capacity;
        this.batchWeight = batchWeight;
        this.weigher = weigher;
        this.consumer = consumer;
    }

    /** Never blocks, and tells whether there was room. */
    public synchronized boolean offer(T item) {
        if (weight + weigher.applyAsInt(item) > capacity) {
            return false;
        }
        items.add(item);
        weight += weigher.applyAsInt(item);
        if (!busy) {
            queueBatch();
        }
        return true;
    }

    synchronized int size() {
        return items.size();
    }

    private synchronized void queueBatch() {
        busy = !items.isEmpty();
        if (busy) {
            executor.execute(this::passBatch);
        }
    }

    private void passBatch() {
        try {
            consumer.accept(takeBatch());
        } finally {
            queueBatch();
        }
    }

    private synchronized List<T> takeBatch() {
        List<T> batch = new ArrayList<>();
        int before = weight;
        while (!items.isEmpty() && before - weight < batchWeight) {
            weight -= weigher.applyAsInt(items.peek());
            batch.add(items.remove());
        }
        return batch;
    }
}
