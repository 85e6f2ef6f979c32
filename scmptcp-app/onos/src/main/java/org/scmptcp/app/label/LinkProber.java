package org.scmptcp.app.label;

import com.google.common.collect.Sets;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.app.pipeline.Probe;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/**
 * Finds the links that cannot carry a labelled frame of full size. It is for the engine's thread.
 *
 * <p>One such {@link Probe} that arrives clears its link. Silence proves nothing, so a link is condemned only by bare
 * probes that arrive again and again while the labelled one, sent just before them, never does. So a link that
 * drops every probe is never judged, as when a bridge within it keeps the bare ones back. Until a verdict, the
 * labelled frames that it drops are lost.
 */
public final class LinkProber {
    public static final long STEP_MS = 250;
    static final int LINKS_PER_STEP = 100;
    static final long RECHECK_MS = 600_000;
    /** For a link that is condemned, or cannot be tried now. */
    static final long RETRY_MS = 5000;
    /** So many bare probes of full size condemn an idle link. Chance would do that once in a million times. */
    static final int FULL_PROOFS = 20;
    /** A full queue spares short frames, so it takes this many times more of those, and a busy link is not judged. */
    static final int SHORT_FACTOR = 5;

    private static final double BUSY = 0.5;

    /** Of a link in one direction. */
    enum Verdict { CARRIES, TOO_NARROW, DROPS_LABELS }

    private final BiConsumer<Port, byte[]> sender;
    private final FilterStore filters;
    /** By switch and port. They are bounded by the link ports of the switches' last setups. */
    private final Map<String, Map<Long, Trial>> trials = new HashMap<>();
    private final NavigableSet<Trial> queue =
            new TreeSet<>(Comparator.<Trial>comparingLong(trial -> trial.dueMs).thenComparing(trial -> trial.inPort));
    private final Map<Port, Edge> edges = new HashMap<>();
    private Topology indexed = Topology.EMPTY;

    public LinkProber(BiConsumer<Port, byte[]> sender, FilterStore filters) {
        this.sender = sender;
        this.filters = filters;
    }

    /** A switch has confirmed that it takes labels, and so probes, by just these ports. */
    public void follow(String switchId, Set<Long> links, long nowMs) {
        Map<Long, Trial> ports = trials.computeIfAbsent(switchId, id -> new HashMap<>());
        for (long number : List.copyOf(Sets.symmetricDifference(ports.keySet(), links))) {
            if (links.contains(number)) {
                ports.put(number, new Trial(Port.of(switchId, number)));
                schedule(ports.get(number), nowMs);
            } else {
                queue.remove(ports.remove(number));
            }
        }
        if (ports.isEmpty()) {
            trials.remove(switchId);
        }
    }

    /** To be called every {@value #STEP_MS} ms. */
    public void step(Engine engine, long nowMs) {
        int left = engine.settings().get(Settings.MODE) == Mode.ACTIVE ? LINKS_PER_STEP : 0;
        while (left > 0 && !queue.isEmpty() && queue.first().dueMs <= nowMs) {
            Trial trial = queue.first();
            boolean narrow = filters.isNarrow(trial.inPort);
            Edge edge = edgesByEnd(engine.topology()).get(trial.inPort);
            // A rule that takes every label would take the probe too.
            boolean sends = edge != null && !filters.barsAll(trial.inPort);
            if (sends) {
                left--;
                LinkLoad load = engine.load(edge);
                trial.busy = load.isBottleneck() || load.measuredBps() > BUSY * load.capacityBps();
                probes(trial, narrow).forEach(probe -> sender.accept(edge.link().src(), probe.frame()));
                trial.suspect = true;
            }
            trial.pauseMs = Math.min(2 * trial.pauseMs, sends && !narrow ? RECHECK_MS : RETRY_MS);
            schedule(trial, nowMs + trial.pauseMs);
        }
    }

    private Map<Port, Edge> edgesByEnd(Topology topology) {
        if (topology != indexed) {
            indexed = topology;
            edges.clear();
            topology.edges().forEach(edge -> edges.put(edge.link().dst(), edge));
        }
        return edges;
    }

    private static List<Probe> probes(Trial trial, boolean narrow) {
        if (narrow) {
            return List.of(Probe.FULL_LABELLED, Probe.SHORT_LABELLED);
        } else if (trial.answers) {
            return List.of(Probe.values());
        }
        return trial.suspect ? List.of(Probe.FULL_LABELLED, Probe.SHORT_BARE) : List.of(Probe.FULL_LABELLED);
    }

    /** However late it comes. */
    public void heard(Port inPort, Probe probe, long nowMs) {
        Trial trial = trials.getOrDefault(inPort.switchId(), Map.of()).get(inPort.number());
        if (trial == null) {
            return;
        }
        if (probe == Probe.FULL_LABELLED) {
            conclude(trial, Verdict.CARRIES, nowMs + RECHECK_MS);
        } else if (trial.suspect && filters.isNarrow(inPort)) {
            if (probe == Probe.SHORT_LABELLED) {
                filters.setLink(inPort, Verdict.TOO_NARROW);
            }
        } else if (trial.suspect) {
            trial.weigh(probe);
            if (trial.fullProofs >= (trial.busy ? SHORT_FACTOR : 1) * FULL_PROOFS
                    || trial.shortProofs >= SHORT_FACTOR * FULL_PROOFS) {
                conclude(trial, trial.takesShort ? Verdict.TOO_NARROW : Verdict.DROPS_LABELS, nowMs + RETRY_MS);
            } else {
                schedule(trial, Math.min(trial.dueMs, nowMs));
            }
        }
    }

    private void conclude(Trial trial, Verdict verdict, long againMs) {
        filters.setLink(trial.inPort, verdict);
        queue.remove(trial);
        Trial next = new Trial(trial.inPort);
        trials.get(next.inPort.switchId()).put(next.inPort.number(), next);
        schedule(next, againMs);
    }

    private void schedule(Trial trial, long dueMs) {
        queue.remove(trial);
        trial.dueMs = dueMs;
        queue.add(trial);
    }

    /** What has been heard from a link since its last verdict. */
    private static final class Trial {
        final Port inPort;
        long dueMs;
        /** It doubles for as long as nothing is heard. */
        long pauseMs = STEP_MS;
        /** Whether a labelled probe of full size has been sent. */
        boolean suspect;
        boolean answers;
        boolean takesShort;
        boolean busy;
        int fullProofs;
        int shortProofs;

        Trial(Port inPort) {
            this.inPort = inPort;
        }

        void weigh(Probe probe) {
            pauseMs = STEP_MS;
            answers = true;
            takesShort |= probe == Probe.SHORT_LABELLED;
            fullProofs += probe == Probe.FULL_BARE ? 1 : 0;
            shortProofs += probe == Probe.SHORT_BARE && !busy ? 1 : 0;
        }
    }
}
