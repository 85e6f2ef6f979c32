package org.scmptcp.app;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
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
    private final Faults faults;
    private final ScheduledExecutorService thread;
    private final AtomicInteger queuedPackets = new AtomicInteger();
    private final AtomicInteger queuedReadings = new AtomicInteger();
    private final AtomicLong dropped = new AtomicLong();
    private volatile Dataplane dataplane;

    /** The gate is asked before each task. It may wait, and if it refuses, the task is dropped. */
    EngineLoop(Engine engine, BooleanSupplier gate, Faults faults) {
        this.engine = engine;
        this.faults = faults;
        thread = new ScheduledThreadPoolExecutor(1, Tools.groupedThreads("scmptcp", "engine", log)) {
            @Override
            protected void beforeExecute(Thread worker, Runnable task) {
                if (!gate.getAsBoolean()) {
                    cancel(task);
                }
            }
        };
    }

    private static void cancel(Runnable task) {
        ((Future<?>) task).cancel(false);
    }

    void start(Dataplane target) {
        dataplane = target;
        every(Engine.TICK_MS, () -> handle(Engine::tick));
    }

    /** Returns when the thread has ended. What was queued is dropped. */
    void stop() {
        thread.shutdownNow().forEach(EngineLoop::cancel);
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
            thread.execute(() -> faults.guarded(task));
        } catch (RejectedExecutionException e) {
            log.debug("An event came after the stop", e);
        }
    }

    void every(long periodMs, Runnable task) {
        thread.scheduleWithFixedDelay(() -> faults.guarded(task), periodMs, periodMs, TimeUnit.MILLISECONDS);
    }

    /** Asks a question between two events, from any other thread. */
    <T> T ask(Function<Engine, T> question) {
        try {
            return Uninterruptibles.getUninterruptibly(
                    thread.submit(() -> question.apply(engine)), WAIT_S, TimeUnit.SECONDS);
        } catch (RejectedExecutionException | CancellationException e) {
            throw new IllegalStateException("scMPTCP has been stopped, or this node no longer leads", e);
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(e.getCause());
            throw new AssertionError(e);
        } catch (TimeoutException e) {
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
        return Map.of("queueLimit", dropped.get(), "internalError", faults.count());
    }

    /** Calls the engine and applies its decisions. Only for tasks that already run on its thread. */
    void handle(Event event) {
        event.handle(engine, nowMs()).forEach(decision -> faults.guarded(() -> decision.applyTo(dataplane)));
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
}
