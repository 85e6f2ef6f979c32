package org.scmptcp.engine.network;

import static java.util.stream.Collectors.toSet;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.plan.Pass;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;

/** The contact plan, if there is one, and the clock that it is read by. */
public final class PlanSchedule {
    /** An antenna may come up a little before its time, or the clocks may differ. */
    private static final long EARLY_MS = 2000;
    /** The antennas' switches are named for this period and the next, since each change reaches every host. */
    private static final long PERIOD_MS = 10_000;

    private final Environment env;
    private ContactPlan plan;
    private Set<Port> linkPorts = Set.of();
    /** The passes whose handover has begun. */
    private Set<Pass> ending = Set.of();
    private long offsetMs;
    /** Null until they have been asked for under this plan. */
    private Set<String> antennaSwitches;
    private long periodStartMs;

    public PlanSchedule(Environment env) {
        this.env = env;
    }

    public void set(Optional<ContactPlan> newPlan) {
        plan = newPlan.orElse(null);
        antennaSwitches = null;
        linkPorts = newPlan.stream().flatMap(loaded -> loaded.links().stream())
                .flatMap(link -> Stream.of(link.src(), link.dst())).collect(toSet());
    }

    public void setEnding(Set<Pass> passes) {
        ending = Set.copyOf(passes);
    }

    public boolean mayGetAntenna(Port port) {
        return plan != null && !plan.hosts().isEmpty() && !linkPorts.contains(port);
    }

    /** The switches at which the plan has an antenna now, or will have one within 10 to 20 s. */
    public Set<String> antennaSwitches() {
        if (plan == null || nowMs() >= plan.endMs()) {
            return Set.of();
        }
        long startMs = nowMs() - Math.floorMod(nowMs(), PERIOD_MS);
        if (antennaSwitches == null || startMs != periodStartMs) {
            periodStartMs = startMs;
            antennaSwitches = new HashSet<>();
            plan.hosts().forEach(host -> Stream.iterate(plan.pass(host, startMs),
                    pass -> pass.isPresent() && pass.get().fromMs() < startMs + 2 * PERIOD_MS,
                    pass -> plan.pass(host, pass.get().toMs()))
                    .forEach(pass -> antennaSwitches.add(pass.get().first().switchId())));
        }
        return antennaSwitches;
    }

    public boolean isLinkPort(Port port) {
        return linkPorts.contains(port) && inForce().isPresent();
    }

    /** Tells whether the plan has a link between switches down now, or all but. */
    public boolean isOver(Link link) {
        return names(link) && plan.pass(link, nowMs()).filter(pass -> pass.fromMs() <= nowMs()
                && (!plan.hasHandover(pass) || pass.toMs() > nowMs() + EARLY_MS)).isEmpty();
    }

    /** Tells whether the plan has it up now, or all but. */
    public boolean isDue(Link link) {
        return names(link) && plan.pass(link, nowMs()).filter(pass -> pass.fromMs() <= nowMs() + EARLY_MS).isPresent();
    }

    public void setClock(long epochMs) {
        offsetMs = epochMs - env.nowMs();
    }

    /** The present time on the plan's clock, which may step either way. */
    public long nowMs() {
        return env.nowMs() + offsetMs;
    }

    public Optional<ContactPlan> loaded() {
        return Optional.ofNullable(plan);
    }

    public Optional<ContactPlan> inForce() {
        return Optional.ofNullable(plan).filter(loaded -> loaded.covers(nowMs()));
    }

    /** When the first of a flow's two access links ends, or the greatest long if the plan does not say. */
    public long accessEndMs(Ends ends) {
        return Math.min(endMs(ends.hostKey(Direction.FORWARD)), endMs(ends.hostKey(Direction.REVERSE)));
    }

    /** Tells whether the handover of one of a flow's access links has begun. */
    public boolean isEnding(Ends ends) {
        return !ending.isEmpty() && Stream.of(Direction.values()).map(ends::hostKey).filter(this::names)
                .anyMatch(host -> present(host).filter(ending::contains).isPresent());
    }

    /** It is the least long for an interface that is planned to be down now. */
    public long endMs(HostKey host) {
        if (!names(host)) {
            return Long.MAX_VALUE;
        }
        return present(host).map(pass -> plan.hasHandover(pass) ? pass.toMs() : Long.MAX_VALUE)
                .orElse(Long.MIN_VALUE);
    }

    /** Tells whether both of a flow's access links have been up, by the plan, since a time on the engine's clock. */
    public boolean isUnbrokenSince(Ends ends, long engineMs) {
        return Stream.of(Direction.values()).map(ends::hostKey).filter(this::names).allMatch(host -> present(host)
                .filter(pass -> pass.fromMs() <= Math.max(plan.startMs(), engineMs + offsetMs + EARLY_MS)).isPresent());
    }

    private boolean names(Link link) {
        return inForce().isPresent() && plan.links().contains(link.canonical());
    }

    private boolean names(HostKey host) {
        return inForce().isPresent() && plan.hosts().contains(host);
    }

    private Optional<Pass> present(HostKey host) {
        return plan.pass(host, nowMs()).filter(pass -> pass.fromMs() <= nowMs() + EARLY_MS);
    }
}
