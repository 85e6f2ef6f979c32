package org.scmptcp.app;

import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A bounded queue of tasks that takes turns with the other work of one thread. However full it is, that work waits for
 * one turn only.
 */
final class Lane {
    static final int MAX_QUEUED = 16_384;
    static final int TURN = 64;

    private final Executor thread;
    private final Faults faults;
    private final Queue<Runnable> tasks = new LinkedBlockingQueue<>(MAX_QUEUED);
    private final AtomicBoolean turnQueued = new AtomicBoolean();

    Lane(Executor thread, Faults faults) {
        this.thread = thread;
        this.faults = faults;
    }

    /** Never blocks, and tells whether there was room. */
    boolean offer(Runnable task) {
        boolean taken = tasks.offer(task);
        queueTurn();
        return taken;
    }

    int size() {
        return tasks.size();
    }

    private void queueTurn() {
        if (!tasks.isEmpty() && turnQueued.compareAndSet(false, true)) {
            thread.execute(this::takeTurn);
        }
    }

    private void takeTurn() {
        for (int left = TURN; left > 0 && !tasks.isEmpty(); left--) {
            faults.guarded(tasks.remove());
        }
        turnQueued.set(false);
        queueTurn();
    }
}
