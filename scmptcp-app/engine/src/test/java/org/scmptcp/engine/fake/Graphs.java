package org.scmptcp.engine.fake;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/** Topologies for tests. Switches are named 1, 2, ...; a link's port has the number of the switch it leads to. */
public final class Graphs {
    private Graphs() {
    }

    public static List<Link> lattice(int rows, int cols) {
        List<Link> links = new ArrayList<>();
        for (int i = 1; i <= rows * cols; i++) {
            if (i % cols != 0) {
                links.add(link(i, i + 1));
            }
            if (i + cols <= rows * cols) {
                links.add(link(i, i + cols));
            }
        }
        return links;
    }

    public static Link link(int from, int to) {
        return Link.of(port(from, to), port(to, from));
    }

    public static Port port(int switchName, int number) {
        return Port.of(Integer.toString(switchName), number);
    }

    /** Adds both directions of each link. */
    public static Topology.Builder builder(Collection<Link> links, double capacityBps) {
        Topology.Builder builder = new Topology.Builder();
        links.stream().flatMap(link -> Stream.of(link, link.reversed()))
                .forEach(link -> builder.addLink(link, 1).setCapacity(link.src(), capacityBps));
        return builder;
    }
}
