package org.scmptcp.engine.report;

import static java.util.stream.Collectors.toList;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.PlanSchedule;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.util.BoundedTable;

/** Notes as events the switches and links that come and go, and remembers those that have failed. */
public final class Outages {
    /** Of the switches, and of the links. */
    static final int LIMIT = 16_384;
    /** A link that stays away for this long, though both its switches are up, has probably been taken out. */
    static final long MEMORY_MS = 3_600_000;

    private final Environment env;
    private final PlanSchedule schedule;
    private final Network network;
    private final BoundedTable<String, Boolean> downSwitches;
    /** Each from its lower port. */
    private final BoundedTable<Link, Link> downLinks;

    public Outages(Environment env, PlanSchedule schedule, Network network) {
        this.env = env;
        this.schedule = schedule;
        this.network = network;
        downSwitches = env.table(LIMIT);
        downLinks = env.table(LIMIT);
    }

    /** The links of the first topology did not come up: they were found. */
    public void topologyChanged(Topology before, Topology after) {
        if (before == Topology.EMPTY) {
            return;
        }
        if (!before.switches().equals(after.switches())) {
            before.switches().stream().filter(id -> !has(after, id)).forEach(this::switchWent);
            after.switches().stream().filter(downSwitches::remove)
                    .forEach(id -> note(Type.SWITCH_UP, "switch", id, "is up again"));
        }
        before.linksMissingIn(after).forEach(this::linkWent);
        after.linksMissingIn(before).forEach(this::linkCame);
    }

    /** A link whose port now leads elsewhere has been moved, and is not missed. */
    List<Link> downLinks() {
        if (downLinks.size() == 0) {
            return List.of();
        }
        Topology topology = network.whole();
        Set<Port> used = new HashSet<>(topology.hostPorts());
        topology.edges().forEach(edge -> used.add(edge.link().src()));
        return downLinks.values().stream().filter(link -> !used.contains(link.src()) && !used.contains(link.dst()))
                .filter(link -> downLinks.ageMs(link) < MEMORY_MS
                        || !has(topology, link.src().switchId()) || !has(topology, link.dst().switchId()))
                .collect(toList());
    }

    private void switchWent(String id) {
        downSwitches.put(id, true);
        note(Type.SWITCH_DOWN, "switch", id, "is down");
    }

    private void linkWent(Link link) {
        if (schedule.isOver(link)) {
            note(Type.LINK_ENDED, "link", link.toString(), "ended as planned");
        } else {
            downLinks.put(link.canonical(), link.canonical());
            note(Type.LINK_DOWN, "link", link.toString(), "is down");
        }
    }

    private void linkCame(Link link) {
        if (!downLinks.remove(link.canonical()) && schedule.isDue(link)) {
            note(Type.LINK_BEGAN, "link", link.toString(), "began as planned");
        } else {
            note(Type.LINK_UP, "link", link.toString(), "is up");
        }
    }

    private void note(Type kind, String noun, String place, String news) {
        env.events().ofPlace(kind, place, () -> "The " + noun + " " + place + " " + news + ".");
    }

    private static boolean has(Topology topology, String switchId) {
        return topology.indexOf(Port.of(switchId, 0)) >= 0;
    }
}
