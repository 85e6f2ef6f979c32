package org.scmptcp.app;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/**
 * A bounded queue that is emptied in batches, one at a time, so the order is kept. An item waits for no timer: a batch
 * is whatever came while the one before was on its way.
 *
 * @param <T> the type of its items
 */
final class Outbox<T> {
    static final int MAX_BYTES = 16 << 20;
    static final int BATCH_BYTES = 256 << 10;
    /** What an item is taken to need beside its payload. */
    static final int ITEM_BYTES = 64;

    private final Executor executor;
    private final ToIntFunction<T> payloadBytes;
    private final Consumer<List<T>> sender;
    private final Deque<T> items = new ArrayDeque<>();
    private int bytes;
    private boolean sending;

    Outbox(Executor executor, ToIntFunction<T> payloadBytes, Consumer<List<T>> sender) {
        this.executor = executor;
        this.payloadBytes = payloadBytes;
        this.sender = sender;
    }

    /** Never blocks. Returns false if there is no room. */
    synchronized boolean offer(T item) {
        if (bytes + size(item) > MAX_BYTES) {
            return false;
        }
        items.add(item);
        bytes += size(item);
        if (!sending) {
            sending = true;
            executor.execute(this::send);
        }
        return true;
    }

    private void send() {
        try {
            sender.accept(take());
        } finally {
            goOn();
        }
    }

    private synchronized List<T> take() {
        List<T> batch = new ArrayList<>();
        int before = bytes;
        while (!items.isEmpty() && before - bytes < BATCH_BYTES) {
            bytes -= size(items.peek());
            batch.add(items.remove());
        }
        return batch;
    }

    private synchronized void goOn() {
        sending = !items.isEmpty();
        if (sending) {
            executor.execute(this::send);
        }
    }

    private int size(T item) {
        return ITEM_BYTES + payloadBytes.applyAsInt(item);
    }
}
