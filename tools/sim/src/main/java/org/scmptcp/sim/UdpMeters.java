package org.scmptcp.sim;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.UdpCopies;

/** The edge switches' copies of unsteered UDP. At a full meter, each packet has the same chance. */
final class UdpMeters {
    private static final long STEP_MS = 100;

    private final Collection<UdpFlow> flows;
    private final Consumer<Packet> toController;
    private final SplittableRandom random;

    UdpMeters(Timeline time, Collection<UdpFlow> flows, Consumer<Packet> toController, long seed) {
        this.flows = flows;
        this.toController = toController;
        random = new SplittableRandom(seed);
        time.every(0, Timeline.ms(STEP_MS), this::step);
    }

    private void step() {
        List<UdpFlow> copied = flows.stream().filter(UdpFlow::isCopied).collect(Collectors.toList());
        Map<Switch, Double> offeredPerS = new HashMap<>();
        copied.forEach(flow -> offeredPerS.merge(flow.edge(), flow.packetsPerS(), Double::sum));
        for (UdpFlow flow : copied) {
            double perS = flow.packetsPerS() * Math.min(1, UdpCopies.PER_S / offeredPerS.get(flow.edge()));
            boolean full = perS < flow.packetsPerS();
            flow.copiesDue += perS * STEP_MS / 1000 * (full ? 2 * random.nextDouble() : 1);
            for (; flow.copiesDue >= 1; flow.copiesDue--) {
                toController.accept(flow.copy());
            }
        }
    }
}
