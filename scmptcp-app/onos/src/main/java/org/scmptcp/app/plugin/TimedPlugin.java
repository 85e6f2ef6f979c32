package org.scmptcp.app.plugin;

import static java.util.stream.Collectors.toList;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import org.scmptcp.api.policy.Hop;
import org.scmptcp.api.policy.PolicyPlugin;
import org.scmptcp.api.policy.PolicyRequest;
import org.scmptcp.app.runtime.Worker;
import org.scmptcp.engine.plugin.PluginFault;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a plug-in's choices on a thread of its own, and limits how long the engine waits for them: for each, and for
 * all together. One that hangs costs one wait, since it is not asked again until it has returned.
 */
final class TimedPlugin implements PolicyPlugin {
    private static final Logger LOG = LoggerFactory.getLogger(TimedPlugin.class);
    /** Of the engine's time. What is not used is saved up to a burst, such as the repairs after a failure. */
    private static final double TIME_SHARE = 0.25;
    private static final double BURST_NS = 1e9;

    private final PolicyPlugin plugin;
    private final Worker thread;
    private final LongSupplier clockNs;
    private final long timeoutMs;
    private volatile boolean choosing;
    private double creditNs = BURST_NS;
    private long creditedAtNs;
    private boolean logged;

    TimedPlugin(PolicyPlugin plugin, Worker thread) {
        this(plugin, thread, System::nanoTime, TIMEOUT_MS);
    }

    TimedPlugin(PolicyPlugin plugin, Worker thread, LongSupplier clockNs, long timeoutMs) {
        this.plugin = plugin;
        this.thread = thread;
        this.clockNs = clockNs;
        this.timeoutMs = timeoutMs;
        creditedAtNs = clockNs.getAsLong();
    }

    @Override
    public String name() {
        return plugin.name();
    }

    @Override
    public String description() {
        return plugin.description();
    }

    @Override
    public synchronized List<List<Hop>> choose(PolicyRequest request) {
        long beganNs = clockNs.getAsLong();
        creditNs = Math.min(BURST_NS, creditNs + (beganNs - creditedAtNs) * TIME_SHARE);
        creditedAtNs = beganNs;
        if (choosing) {
            throw new PluginFault("has not returned from an earlier call");
        } else if (creditNs <= 0) {
            throw new PluginFault("took more than its quarter of the controller's time");
        }
        Future<List<List<Hop>>> answer = thread.submit(() -> chooseHere(request));
        try {
            return Uninterruptibles.getUninterruptibly(answer, timeoutMs, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            answer.cancel(true);
            throw new PluginFault("did not answer within " + timeoutMs + " ms");
        } catch (CancellationException e) {
            throw new PluginFault("was withdrawn");
        } catch (ExecutionException e) {
            if (!logged) {
                logged = true;
                LOG.warn("A plug-in policy has thrown. Its later faults show only in the status.", e.getCause());
            }
            throw PluginFault.of(e.getCause());
        } finally {
            creditNs -= clockNs.getAsLong() - beganNs;
        }
    }

    /** Copies the answer, since a list may be a view that runs the plug-in's code. The engine reports the nulls. */
    private List<List<Hop>> chooseHere(PolicyRequest request) {
        choosing = true;
        try {
            List<List<Hop>> paths = plugin.choose(request);
            return paths == null ? null
                    : paths.stream().map(path -> path == null ? null : new ArrayList<>(path)).collect(toList());
        } finally {
            choosing = false;
        }
    }

    /** Does not wait, since the plug-in may hang. */
    void stop() {
        thread.shutdownNow().forEach(queued -> ((Future<?>) queued).cancel(false));
    }
}
