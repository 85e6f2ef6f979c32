package org.scmptcp.app;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.MoreExecutors;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.onlab.util.Tools;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.decision.Packet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The engine's one thread and its clock. Everything that touches the engine, or applies its decisions, runs here. */
final class EngineLoop {
    /** Of packets and counter readings. Other events are answers to what the engine did, or are merged. */
    private static final int MAX_QUEUED = 16_384;
    private static final int OVERLOAD_PACKETS = 4096;
    private static final int BACKLOG_PACKETS = 512;
    private static final long WAIT_S = 10;

    /** One call into the engine. */
    @FunctionalInterface
    interface Event {
        List<Decision> handle(Engine engine, long nowMs);
    }

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final Engine engine;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(Tools.groupedThreads("scmptcp", "engine", log));
    private final AtomicInteger queuedPackets = new AtomicInteger();
    private final AtomicInteger queuedReadings = new AtomicInteger();
    private final AtomicLong dropped = new AtomicLong();
    private final AtomicLong errors = new AtomicLong();
    private volatile Dataplane dataplane;

    EngineLoop(Engine engine) {
        this.engine = engine;
    }

    void start(Dataplane target) {
        dataplane = target;
        every(Engine.TICK_MS, () -> handle(Engine::tick));
    }

    /** Returns when the thread has ended. What was queued is dropped. */
    void stop() {
        thread.shutdownNow();
        if (!MoreExecutors.shutdownAndAwaitTermination(thread, WAIT_S, TimeUnit.SECONDS)) {
            log.warn("The engine's thread did not end within {} s", WAIT_S);
        }
    }

    static long nowMs() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    void post(Event event) {
        run(() -> handle(event));
    }

    /** Never blocks, since the caller is a switch's dispatcher thread. */
    void postPacket(Packet packet) {
        offer(queuedPackets, () -> {
            if (queuedPackets.get() > OVERLOAD_PACKETS) {
                handle(Engine::overloaded);
            }
            if (queuedPackets.get() > BACKLOG_PACKETS) {
                handle(Engine::backlogged);
            }
            handle((target, nowMs) -> target.packet(nowMs, packet));
        });
    }

    /** For counters, which are totals: the next reading makes up for a dropped one. */
    void postReading(Event event) {
        offer(queuedReadings, () -> handle(event));
    }

    void run(Runnable task) {
        try {
            thread.execute(() -> guarded(task));
        } catch (RejectedExecutionException e) {
            log.debug("An event came after the stop", e);
        }
    }

    void every(long periodMs, Runnable task) {
        thread.scheduleWithFixedDelay(() -> guarded(task), periodMs, periodMs, TimeUnit.MILLISECONDS);
    }

    /** Asks a question between two events, from any other thread. */
    <T> T ask(Function<Engine, T> question) {
        try {
            return CompletableFuture.supplyAsync(() -> question.apply(engine), thread)
                    .orTimeout(WAIT_S, TimeUnit.SECONDS).join();
        } catch (RejectedExecutionException e) {
            throw new IllegalStateException("scMPTCP has been stopped", e);
        } catch (CompletionException e) {
            Throwables.throwIfUnchecked(e.getCause());
            throw new IllegalStateException("the engine did not answer within " + WAIT_S + " s", e);
        }
    }

    /** Like {@link #post}, but waits, and throws what the engine throws. */
    void call(Event event) {
        ask(target -> {
            handle(event);
            return null;
        });
    }

    Map<String, Long> counters() {
        return Map.of("queueLimit", dropped.get(), "internalError", errors.get());
    }

    /** Calls the engine and applies its decisions. Only for tasks that already run on its thread. */
    void handle(Event event) {
        event.handle(engine, nowMs()).forEach(decision -> guarded(() -> decision.applyTo(dataplane)));
    }

    private void offer(AtomicInteger queued, Runnable task) {
        if (queued.incrementAndGet() > MAX_QUEUED) {
            queued.decrementAndGet();
            dropped.incrementAndGet();
            return;
        }
        run(() -> {
            queued.decrementAndGet();
            task.run();
        });
    }

    /** Runs a task on the caller's thread, and counts and logs its fault. */
    void guarded(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException e) {
            // A fault that every packet hits must not fill the disk.
            if (Long.bitCount(errors.incrementAndGet()) == 1) {
                log.error("Internal error number {}", errors.get(), e);
            }
        }
    }
}
