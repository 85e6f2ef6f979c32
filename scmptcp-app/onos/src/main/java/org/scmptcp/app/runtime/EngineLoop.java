package org.scmptcp.app.runtime;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.decision.Packet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The engine's one thread. Everything that touches the engine, or applies its decisions, runs here. */
public final class EngineLoop {
    /** Of each kind of packet, and of readings. */
    static final int MAX_QUEUED = 16_384;
    static final int BATCH = 64;

    private static final Duration PATIENCE = Duration.ofSeconds(10);
    /** For how long a lost packet is worth a warning. */
    private static final long WARN_MS = 30_000;
    private static final int BEHIND_COPIES = 1024;

    /** One call into the engine. */
    @FunctionalInterface
    public interface Event {
        List<Decision> handle(Engine engine, long nowMs);
    }

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final Engine engine;
    private final FaultLog faults;
    private final Worker thread;
    private final Duration patience;
    /** Apart, so that a flood of one kind costs only that kind. Other events answer the engine, or are merged. */
    private final Map<Packet.Kind, BatchQueue<Event>> packets;
    private final BatchQueue<Event> readings;
    private final AtomicLong dropped = new AtomicLong();
    private volatile long warnUntilMs = Long.MIN_VALUE;
    private volatile Dataplane dataplane;

    /** The gate is asked before each task. It may wait, and if it refuses, the task is dropped. */
    public EngineLoop(Engine engine, BooleanSupplier gate, FaultLog faults) {
        this(engine, gate, faults, PATIENCE);
    }

    EngineLoop(Engine engine, BooleanSupplier gate, FaultLog faults, Duration patience) {
        this.engine = engine;
        this.faults = faults;
        this.patience = patience;
        thread = new Worker("engine", 1, faults) {
            @Override
            protected void beforeExecute(Thread worker, Runnable task) {
                if (!gate.getAsBoolean()) {
                    cancel(task);
                }
            }
        };
        packets = Maps.toMap(EnumSet.allOf(Packet.Kind.class), kind -> newQueue());
        readings = newQueue();
    }

    private BatchQueue<Event> newQueue() {
        return new BatchQueue<>(thread, MAX_QUEUED, BATCH, event -> 1,
                batch -> batch.forEach(event -> faults.guarded(() -> handle(event))));
    }

    public void start(Dataplane target) {
        dataplane = target;
        every(Engine.TICK_MS, () -> handle(Engine::tick));
    }

    /** Returns when the thread has ended. What was queued is dropped. */
    public void stop() {
        thread.shutdownNow().forEach(Worker::cancel);
        thread.stop();
    }

    public void post(Event event) {
        run(() -> handle(event));
    }

    /** A delay of zero or less is none. */
    public void postAfter(long delayMs, Event event) {
        thread.after(delayMs, () -> handle(event));
    }

    /** Never blocks, since the caller is a switch's dispatcher thread. */
    public void postPacket(Packet packet) {
        if (!packets.get(packet.kind()).offer((target, nowMs) -> target.packet(nowMs, packet))) {
            dropped.incrementAndGet();
            warnUntilMs = Time.nowMs() + WARN_MS;
        }
    }

    /** Tells whether so many copies wait that more should not be asked for, lest they crowd out the handshakes'. */
    public boolean isBehind() {
        return packets.get(Packet.Kind.COPY).size() > BEHIND_COPIES;
    }

    /** For counters, which are totals: the next reading makes up for a dropped one. */
    public void postReading(Event event) {
        if (!readings.offer(event)) {
            dropped.incrementAndGet();
        }
    }

    public void run(Runnable task) {
        thread.execute(task);
    }

    public void every(long periodMs, Runnable task) {
        thread.every(periodMs, task);
    }

    /** Repeats a task that reads the engine, and is given the time. */
    public void poll(long periodMs, ObjLongConsumer<Engine> task) {
        every(periodMs, () -> task.accept(engine, Time.nowMs()));
    }

    /** Asks a question between two events, from any other thread. If its turn comes too late, it is never asked. */
    public <T> T ask(Function<Engine, T> question) {
        AtomicBoolean claimed = new AtomicBoolean();
        try {
            Future<T> answer = thread.submit(() -> claimed.compareAndSet(false, true) ? question.apply(engine) : null);
            if (!isDoneInTime(answer) && claimed.compareAndSet(false, true)) {
                throw new IllegalStateException(
                        "the engine did not answer within " + patience.toSeconds() + " s, and nothing was done");
            }
            return Uninterruptibles.getUninterruptibly(answer);
        } catch (CancellationException e) {
            throw new IllegalStateException("scMPTCP has been stopped, or this node no longer leads", e);
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(e.getCause());
            throw new AssertionError(e);
        }
    }

    /** Like {@link #ask}, for an event whose decisions are applied. What the engine refuses, the caller gets. */
    public void call(Event event) {
        ask(target -> {
            handle(event);
            return null;
        });
    }

    private boolean isDoneInTime(Future<?> answer) throws ExecutionException {
        try {
            Uninterruptibles.getUninterruptibly(answer, patience.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        }
    }

    /** For a change that is stored already, and so holds in any case: waits for the engine, but does not fail. */
    public void insist(Event event) {
        post(event);
        try {
            ask(target -> null);
        } catch (IllegalStateException e) {
            log.debug("The engine has yet to learn of a change", e);
        }
    }

    public Optional<Warning> warning() {
        return Time.nowMs() >= warnUntilMs ? Optional.empty() : Optional.of(WarningKind.COPIES_LOST.warning(
                "Packets come faster than the controller reads them, so some connections are not grouped."));
    }

    public Map<String, Long> counters() {
        return Map.of(RuntimeCounter.QUEUE_LIMIT.label(), dropped.get(),
                RuntimeCounter.INTERNAL_ERROR.label(), faults.count());
    }

    /** Calls the engine and applies its decisions. Only for tasks that already run on its thread. */
    public void handle(Event event) {
        event.handle(engine, Time.nowMs()).forEach(decision -> faults.guarded(() -> decision.applyTo(dataplane)));
    }
}
