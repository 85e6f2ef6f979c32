package org.scmptcp.bench;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.onosproject.net.intent.FlowRuleIntent;
import org.onosproject.net.intent.IntentEvent;
import org.onosproject.net.intent.IntentListener;
import org.onosproject.net.intent.IntentService;

/** Stamps each intent event as ONOS delivers it. Application and baseline are read from this one clock. */
final class IntentLog implements AutoCloseable {
    /** Well within the time that the launcher gives a command. */
    private static final long TIMEOUT_S = 45;
    private static final long QUIET_MS = 100;
    /** Hundreds of times what a repetition causes. One that lost an event would time out. */
    private static final int MAX_ENTRIES = 1_000_000;

    private final IntentService intents;
    private final long deadlineNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_S);
    private final BlockingQueue<Entry> entries = new LinkedBlockingQueue<>(MAX_ENTRIES);
    private volatile long lastEventNs = System.nanoTime();
    private final IntentListener listener = event -> {
        if (event.subject() instanceof FlowRuleIntent) {
            lastEventNs = System.nanoTime();
            entries.offer(new Entry(lastEventNs, event.type(), (FlowRuleIntent) event.subject()));
        }
    };

    IntentLog(IntentService intents) {
        this.intents = intents;
        intents.addListener(listener);
    }

    /**
     * Hands over the events until ONOS's intents are at rest and a condition holds. It reads only in a lull,
     * so as to take no CPU from what is being timed.
     */
    void readUntil(String what, BooleanSupplier condition, Consumer<Entry> reader)
            throws InterruptedException, TimeoutException {
        while (System.nanoTime() - deadlineNs < 0) {
            Thread.sleep(QUIET_MS);
            if (System.nanoTime() - lastEventNs > TimeUnit.MILLISECONDS.toNanos(QUIET_MS)) {
                for (Entry entry = entries.poll(); entry != null; entry = entries.poll()) {
                    reader.accept(entry);
                }
                if (!intents.getPending().iterator().hasNext() && condition.getAsBoolean() && entries.isEmpty()) {
                    return;
                }
            }
        }
        throw new TimeoutException("gave up after " + TIMEOUT_S + " s waiting for " + what);
    }

    /** Waits for rest and a condition, and drops the events until then. */
    void skipUntil(String what, BooleanSupplier condition) throws InterruptedException, TimeoutException {
        readUntil(what, condition, entry -> { });
    }

    @Override
    public void close() {
        intents.removeListener(listener);
    }

    /** An event and its time. */
    static final class Entry {
        final long atNs;
        final IntentEvent.Type type;
        final FlowRuleIntent intent;

        Entry(long atNs, IntentEvent.Type type, FlowRuleIntent intent) {
            this.atNs = atNs;
            this.type = type;
            this.intent = intent;
        }
    }
}
