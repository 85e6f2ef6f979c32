package org.scmptcp.engine.storm;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Tuple;

/**
 * Follows the subflows through the flow tables whenever those or the network change, so it finds a loop or a black hole
 * even if no packet happens to meet it.
 */
final class Lookout {
    private final Fabric fabric;
    private final List<Party> parties;

    Lookout(Fabric fabric, List<Party> parties) {
        this.fabric = fabric;
        this.parties = parties;
        fabric.rulesListener = this::check;
    }

    void checkAll() {
        parties.forEach(party -> party.subflows.forEach(this::check));
        fabric.connections().forEach(connection -> connection.subflows().forEach(subflow ->
                assertFalse(Party.isForged(subflow.ends().tuple()), () -> "a forged join is on record: " + subflow)));
    }

    private void check(Tuple canonical) {
        for (Party party : parties) {
            for (Party.Subflow subflow : party.subflows) {
                if (subflow.canonical.equals(canonical)) {
                    check(subflow);
                }
            }
        }
    }

    private void check(Party.Subflow subflow) {
        if (!subflow.closed) {
            follow(subflow.leg.ends, subflow.leg.from, subflow.leg.to);
            follow(subflow.leg.back, subflow.leg.to, subflow.leg.from);
        }
    }

    /** There may be a black hole only while the rules that mend it are on their way, and a loop not even then. */
    private void follow(Ends ends, Nic from, Nic to) {
        List<Port> way = new ArrayList<>();
        for (Port in = from.port; in != null && fabric.isOn(in);) {
            if (way.contains(in)) {
                assertTrue(fabric.tables.isBeyondRepair(ends.tuple()),
                        () -> "a loop for " + ends.tuple() + ": " + way + fabric.tables.describe(ends.tuple()));
                return;
            }
            way.add(in);
            Optional<Port> out = fabric.tables.lookUp(in, ends);
            if (out.isEmpty() || out.get().equals(to.port)) {
                return;
            }
            in = out.get().equals(in) ? null : fabric.farEnd(out.get());
        }
        assertTrue(!fabric.isSettled(ends.tuple()) || fabric.tables.lacksRulesOf(ends.tuple()) || !hasPath(from, to),
                () -> "a black hole for " + ends.tuple() + " after " + way + fabric.tables.describe(ends.tuple()));
    }

    boolean hasPath(Nic from, Nic to) {
        Set<String> reached = new HashSet<>(Set.of(from.port.switchId()));
        for (int before = 0; before < reached.size();) {
            before = reached.size();
            for (Link link : fabric.links) {
                if (fabric.farEnd(link.src()) != null
                        && (reached.contains(link.src().switchId()) || reached.contains(link.dst().switchId()))) {
                    reached.addAll(List.of(link.src().switchId(), link.dst().switchId()));
                }
            }
        }
        return fabric.isOn(from.port) && reached.contains(to.port.switchId());
    }
}
