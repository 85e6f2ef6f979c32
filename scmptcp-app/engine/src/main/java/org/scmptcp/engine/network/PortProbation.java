package org.scmptcp.engine.network;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/**
 * Times the new host ports. Until a link is discovered its ports pass for host ports, and a switch that flooded by them
 * would close a loop.
 */
public final class PortProbation {
    /** Two of ONOS's regular probes for links, and a margin. */
    static final long LENGTH_MS = 7000;
    /** For a port at which a host lives. ONOS probes a port as it comes up, and this is long enough for that. */
    public static final long SHORT_MS = 1500;
    /** The hosts that an engine hears of so soon after it has taken over from another have long been known. */
    private static final long TAKEOVER_MS = 500;
    /** While the controller stalls it finds no links, so a longer gap between ticks counts as this. */
    private static final long MAX_STEP_MS = 250;

    private final Environment env;
    private final PlanSchedule schedule;
    private final Map<Port, Term> serving = new LinkedHashMap<>();
    private final Set<Port> settled = new HashSet<>();
    private long runningMs;
    private long takeoverEndsMs;
    private Long tickedAtMs;

    public PortProbation(Environment env, PlanSchedule schedule) {
        this.env = env;
        this.schedule = schedule;
    }

    /** The controller has been running, and so has found the links that there are. */
    public void takeOver() {
        takeoverEndsMs = runningMs + TAKEOVER_MS;
    }

    /** A port that the contact plan gives to a link never becomes a host's. */
    public void follow(Topology topology) {
        Set<Port> candidates = Sets.filter(topology.hostPorts(), port -> !schedule.isLinkPort(port));
        serving.keySet().removeIf(port -> !candidates.contains(port));
        settled.removeIf(port -> !candidates.contains(port));
        Sets.difference(candidates, settled).forEach(port -> serving.computeIfAbsent(port, key -> new Term()));
    }

    /** A host lives at the port. */
    public void vouch(Port port) {
        Term term = serving.get(port);
        if (term != null && !term.suspect) {
            term.lengthMs = Math.min(term.lengthMs, runningMs < takeoverEndsMs ? 0 : SHORT_MS);
        }
    }

    /** The port has passed on a frame of a host elsewhere, as a link would. */
    public void suspect(Port port) {
        Term term = serving.get(port);
        if (term != null) {
            term.suspect = true;
            term.lengthMs = LENGTH_MS;
        }
    }

    /** Returns the ports whose probation has just ended. */
    public List<Port> tick() {
        runningMs += tickedAtMs == null ? 0 : Math.min(MAX_STEP_MS, env.nowMs() - tickedAtMs);
        tickedAtMs = env.nowMs();
        List<Port> over = List.copyOf(
                Maps.filterValues(serving, term -> runningMs - term.sinceMs >= term.lengthMs).keySet());
        over.forEach(serving::remove);
        settled.addAll(over);
        return over;
    }

    /** The ports whose probation is over. It is not a copy. */
    public Set<Port> settled() {
        return Collections.unmodifiableSet(settled);
    }

    public boolean isOver(Port port) {
        return settled.contains(port);
    }

    public boolean isServedBy(Port port) {
        return serving.containsKey(port);
    }

    /** One port's, by the running time. */
    private final class Term {
        final long sinceMs = runningMs;
        long lengthMs = LENGTH_MS;
        boolean suspect;
    }
}
