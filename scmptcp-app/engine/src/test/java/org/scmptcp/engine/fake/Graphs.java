package org.scmptcp.engine.fake;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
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

    public static List<Link> line(int hops) {
        return lattice(1, hops + 1);
    }

    /** Switch 1 is the hub. */
    public static List<Link> star(int leaves) {
        return IntStream.rangeClosed(2, leaves + 1).mapToObj(leaf -> link(1, leaf)).collect(toList());
    }

    /** The edge switches come first, then those of aggregation, then the core. */
    public static List<Link> fatTree(int k) {
        int half = k / 2;
        List<Link> links = new ArrayList<>();
        for (int middle = 0; middle < k * half; middle++) {
            for (int i = 0; i < half; i++) {
                links.add(link(1 + middle / half * half + i, 1 + k * half + middle));
                links.add(link(1 + k * half + middle, 1 + k * k + middle % half * half + i));
            }
        }
        return links;
    }

    /** A deep tree, with some further links that gather at a few switches. */
    public static List<Link> irregular(int switches, Random random) {
        Set<Link> links = new LinkedHashSet<>();
        for (int at = 2; at <= switches; at++) {
            links.add(link(at - 1 - random.nextInt(Math.min(2, at - 1)), at));
            if (at > 20 && random.nextInt(3) == 0) {
                links.add(link(at / 20 * 20 - 1, at));
            }
        }
        return List.copyOf(links);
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
