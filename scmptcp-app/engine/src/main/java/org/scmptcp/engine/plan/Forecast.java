package org.scmptcp.engine.plan;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/** Reads a plan against the network as it is. It costs in proportion to the links, not to the plan's length. */
public final class Forecast {
    /** New routes avoid a link for no more than this share of its pass, so that a short pass is of use too. */
    private static final int WANING_PARTS = 4;

    private final ContactPlan plan;
    private final long nowMs;

    public Forecast(ContactPlan plan, long nowMs) {
        this.plan = plan;
        this.nowMs = nowMs;
    }

    /**
     * @param locate where a host is
     * @param isEnding tells whether a pass's handover has begun
     */
    public Outlook outlook(Topology topology, Function<HostKey, Optional<Port>> locate, long horizonMs,
            Predicate<Pass> isEnding) {
        Outlook outlook = Outlook.of(
                new LinkedHashMap<>(), new LinkedHashMap<>(), new HashMap<>(), new HashMap<>(), new HashMap<>());
        for (Link link : plan.links()) {
            if (topology.edge(link).isEmpty()) {
                continue;
            }
            Pass pass = plan.pass(link, nowMs).filter(this::hasBegun).orElse(null);
            if (pass == null) {
                outlook.leaving().put(link, Long.MIN_VALUE);
                continue;
            }
            if (isEnding.test(pass)) {
                outlook.leaving().put(link, pass.toMs());
            } else if (plan.hasHandover(pass)
                    && pass.toMs() - nowMs <= Math.min(horizonMs, (pass.toMs() - pass.fromMs()) / WANING_PARTS)) {
                outlook.waning().put(link, pass.toMs());
            }
            Contact contact = pass.at(nowMs);
            contact.delayMs().ifPresent(delayMs -> outlook.delayMs().put(link, delayMs));
            contact.bps().ifPresent(bps -> outlook.capacityBps().putAll(
                    Map.of(link.src(), bps, link.dst(), contact.backBps().orElse(bps))));
        }
        // Terminals that share a port share the sum of their capacities.
        for (HostKey host : plan.hosts()) {
            plan.pass(host, nowMs).filter(this::hasBegun).map(pass -> pass.at(nowMs)).ifPresent(contact ->
                    locate.apply(host).filter(port -> port.switchId().equals(contact.switchId())).ifPresent(port ->
                            contact.bps().ifPresent(bps -> {
                                outlook.capacityBps().merge(port, bps, Double::sum);
                                outlook.upBps().merge(port, contact.backBps().orElse(bps), Double::sum);
                            })));
        }
        return outlook;
    }

    private boolean hasBegun(Pass pass) {
        return pass.fromMs() <= nowMs;
    }
}
