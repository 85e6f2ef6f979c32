package org.scmptcp.engine.storm;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Floods;
import org.scmptcp.engine.fake.Header;
import org.scmptcp.engine.fake.Hop;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Tuple;

/**
 * Follows the flows and floods through the flow tables whenever those or the network change, so it finds a loop, a
 * black hole or an evaded filter even if no packet happens to meet it.
 */
final class Lookout {
    private final Fabric fabric;
    private final List<Party> parties;
    private final List<Streamer> streamers;

    Lookout(Fabric fabric, List<Party> parties, List<Streamer> streamers) {
        this.fabric = fabric;
        this.parties = parties;
        this.streamers = streamers;
        fabric.rulesListener = this::check;
        fabric.plainListener = this::check;
        fabric.setupListener = () -> Floods.assertNoLoop(fabric);
    }

    void checkAll() {
        Floods.assertNoLoop(fabric);
        parties.forEach(party -> party.subflows.forEach(this::check));
        streamers.forEach(this::check);
        fabric.connections().forEach(connection -> connection.subflows().forEach(subflow ->
                assertFalse(Party.isForged(subflow.ends().tuple()), () -> "a forged join is on record: " + subflow)));
    }

    private void check(Streamer streamer) {
        follow(streamer.ends, streamer.from, streamer.to);
        follow(streamer.ends.toward(Direction.REVERSE), streamer.to, streamer.from);
    }

    private void check(Tuple tuple) {
        streamers.stream().filter(streamer -> streamer.has(tuple)).forEach(this::check);
        for (Party party : parties) {
            for (Party.Subflow subflow : party.subflows) {
                if (!subflow.closed && subflow.leg.ends.tuple().equals(tuple)) {
                    follow(subflow.leg.ends, subflow.leg.from, subflow.leg.to);
                } else if (!subflow.closed && subflow.leg.back.tuple().equals(tuple)) {
                    follow(subflow.leg.back, subflow.leg.to, subflow.leg.from);
                }
            }
        }
    }

    private void check(HostKey host) {
        for (Party party : parties) {
            for (Party.Subflow subflow : party.subflows) {
                if (!subflow.closed && subflow.leg.to.mac == host.mac()) {
                    reaches(subflow.leg.ends, subflow.leg.from, subflow.leg.to);
                } else if (!subflow.closed && subflow.leg.from.mac == host.mac()) {
                    reaches(subflow.leg.back, subflow.leg.to, subflow.leg.from);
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

    /** There may be a black hole only while the rules that mend it are on their way. */
    private void follow(Ends ends, Nic from, Nic to) {
        assertTrue(reaches(ends, from, to) || !fabric.isSettled(ends.tuple())
                || fabric.tables.lacksRulesOf(ends.tuple()) || !hasPath(from, to),
                () -> "a black hole for " + ends.tuple() + " from " + from.port + fabric.tables.describe(ends.tuple()));
    }

    private boolean reaches(Ends ends, Nic from, Nic to) {
        return reaches(ends, from.port, Header.of(ends), to, new ArrayList<>());
    }

    /** Where a switch has no rule for the frame, this follows each branch of its flood. */
    private boolean reaches(Ends ends, Port in, Header header, Nic to, List<Map.Entry<Port, Header>> way) {
        if (in == null || !fabric.isOn(in)) {
            return false;
        }
        assertFalse(way.contains(Map.entry(in, header)), () -> "a loop for " + ends.tuple() + ": "
                + Lists.transform(way, Map.Entry::getKey) + fabric.tables.describe(ends.tuple()));
        assertFalse(header.isLabel() && isFiltered(ends, in) && fabric.isSettled(ends.tuple()),
                () -> "a label evades the filter at " + in + fabric.tables.describe(ends.tuple()));
        way.add(Map.entry(in, header));
        boolean reached = false;
        for (Map.Entry<Port, Header> out : new Hop(fabric.tables, in, header, ends.tuple()).outputs.entrySet()) {
            reached |= out.getKey().equals(to.port)
                    || reaches(ends, fabric.farEnd(out.getKey()), out.getValue(), to, way);
        }
        way.remove(way.size() - 1);
        return reached;
    }

    private boolean isFiltered(Ends ends, Port in) {
        return fabric.filtersAt(in.switchId()).stream().filter(filter -> filter.appliesAt(in))
                .anyMatch(filter -> filter.mayMatch(ends.tuple(), ends.srcMac(), ends.dstMac()));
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
