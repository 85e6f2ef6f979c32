package org.scmptcp.app.whatif;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.whatif.Snapshot;
import org.scmptcp.engine.whatif.SubflowState;
import org.scmptcp.engine.whatif.TransferState;
import org.scmptcp.engine.wire.Tuple;

/**
 * Writes a snapshot as a scenario, whose format is in {@code docs/experiments.md}.
 *
 * <p>A scenario gives each connection hosts of its own, all with one access rate. So a host port that transfers share,
 * or that is slower than a transfer's others, becomes a switch called {@code SWITCH/PORT}, behind a link of its rate.
 */
public final class ScenarioWriter {
    private static final int DURATION_S = 60;
    /** The controller does not know the hosts' delays. */
    private static final int ACCESS_DELAY_MS = 1;
    /** A scenario fixes no addresses, so each class is matched by a port of its own, from this one up. */
    private static final int FIRST_CLASS_PORT = 2001;
    /** These five are the format's limits. */
    private static final int MAX_SUBFLOWS = 15;
    private static final int MAX_INTERFACES = 8;
    private static final double MIN_MBPS = 0.01;
    private static final double MAX_MBPS = 1e6;
    private static final double MAX_DELAY_MS = 10_000;
    /** What the format takes, with room for a port's number, and what no id or port can be mistaken for. */
    private static final Pattern USABLE_NAME =
            Pattern.compile("(?!of:| )[\\p{L}\\p{M}\\p{N}\\p{P}\\p{S} &&[^/]]{1,50}(?<! )");

    private final Snapshot snapshot;
    private final Topology topology;
    private final Map<String, String> names;
    /** By the names of their ends. */
    private final Map<List<String>, ObjectNode> links = new LinkedHashMap<>();
    private final Multiset<Port> users = HashMultiset.create();
    private final List<TrafficClass> classes = new ArrayList<>();
    private final ArrayNode connections = JsonNodeFactory.instance.arrayNode();
    private final ArrayNode udpFlows = JsonNodeFactory.instance.arrayNode();

    private ScenarioWriter(Snapshot snapshot, Map<String, String> given) {
        this.snapshot = snapshot;
        topology = snapshot.topology();
        Multiset<String> uses = HashMultiset.create(given.values());
        names = ImmutableMap.copyOf(
                Maps.filterValues(given, name -> uses.count(name) == 1 && USABLE_NAME.matcher(name).matches()));
    }

    /**
     * Gives the scenario.
     *
     * @param names by id, of the switches that have one
     * @throws ScmptcpException if the simulator would have no connection to play
     */
    public static ObjectNode write(Snapshot snapshot, Map<String, String> names) {
        return new ScenarioWriter(snapshot, names).write();
    }

    private ObjectNode write() {
        topology.edges().stream().filter(edge -> edge.index() < edge.reverseIndex() && !topology.isClosed(edge.link()))
                .forEach(this::addLink);
        List<TransferState> running = snapshot.transfers.stream()
                .filter(transfer -> transfer.bps() > 0 && routes(transfer).findAny().isPresent()).collect(toList());
        running.forEach(transfer -> routes(transfer).flatMap(route -> Stream.of(route.source(), route.target()))
                .distinct().forEach(users::add));
        running.forEach(transfer -> transfer.ratesBps().keySet().forEach(way -> addTransfer(transfer, way)));
        ScmptcpException.Kind.CONFLICT.unless(connections.size() > 0, "connections",
                "no steered TCP or MPTCP connection carries data now, and a scenario needs at least one");
        snapshot.unsteeredBps.forEach((link, bps) -> {
            if (!topology.isClosed(link)) {
                udpFlows.addObject().put("name", "unsteered-" + udpFlows.size()).put("from", name(link.src()))
                        .put("to", name(link.dst())).put("mbps", mbps(bps));
            }
        });

        ObjectNode json = JsonNodeFactory.instance.objectNode().put("description",
                "A live network and its traffic, under the policy " + snapshot.settings.get(Settings.POLICY) + ".");
        json.putObject("topology").putArray("links").addAll(links.values());
        json.putObject("access").put("delayMs", ACCESS_DELAY_MS).put("mbps", mbps(
                topology.hostPorts().stream().mapToDouble(topology::capacityBps).max().orElse(0)));
        json.put("durationS", DURATION_S).put("maxSubflows", Ints.constrainToRange(
                running.stream().mapToInt(ScenarioWriter::maxSubflows).max().orElse(1), 1, MAX_SUBFLOWS));
        ArrayNode classList = json.putArray("classes");
        classes.forEach(each -> classList.addObject().put("name", each.name()).put("ports", port(each))
                .put("weight", each.weight()).put("lowDelay", each.lowDelay()));
        json.set("connections", connections);
        json.set("udpFlows", udpFlows);
        return json;
    }

    private static int maxSubflows(TransferState transfer) {
        return Math.max(transfer.maxSubflows(), transfer.subflows().size());
    }

    /** A scenario's link stands for all that join two switches. */
    private void addLink(Edge edge) {
        Link link = edge.link();
        ObjectNode json = link(name(link.src()), name(link.dst()));
        double thereMbps = json.path("mbps").asDouble();
        putRates(json, thereMbps * 1e6 + topology.capacityBps(link.src()),
                json.path("backMbps").asDouble(thereMbps) * 1e6 + topology.capacityBps(link.dst()))
                .put("delayMs", Math.min(MAX_DELAY_MS, Math.max(json.path("delayMs").asDouble(), edge.delayMs())));
    }

    private static ObjectNode putRates(ObjectNode link, double bps, double backBps) {
        link.put("mbps", mbps(bps)).remove("backMbps");
        return mbps(backBps) == mbps(bps) ? link : link.put("backMbps", mbps(backBps));
    }

    private ObjectNode link(String a, String b) {
        return links.computeIfAbsent(List.of(a, b),
                key -> JsonNodeFactory.instance.objectNode().put("a", a).put("b", b));
    }

    /** One that is waiting for its repair may join switches that no path does. */
    private Stream<Route> routes(TransferState transfer) {
        return transfer.routes().stream().filter(topology::carries);
    }

    private void addTransfer(TransferState transfer, Direction way) {
        List<Port> from = ports(transfer, route -> route.toward(way).source());
        List<Port> to = ports(transfer, route -> route.toward(way).target());
        DoubleStream capacities = DoubleStream.concat(
                from.stream().mapToDouble(topology::upBps), to.stream().mapToDouble(topology::capacityBps));
        double accessBps = (from.size() + to.size() == 2 ? capacities.min() : capacities.max()).orElseThrow();
        Function<Port, String> sender = port -> attachment(port, topology.upBps(port) < accessBps);
        Function<Port, String> receiver = port -> attachment(port, topology.capacityBps(port) < accessBps);
        Tuple tuple = transfer.subflows().get(0).ends().tuple();
        String name = transfer.connectionId().orElse("port-" + tuple.srcPort())
                + (way == Direction.FORWARD ? "" : "-back");
        ObjectNode json = (tuple.isUdp() ? udpFlows : connections).addObject().put("name", name);
        if (!transfer.trafficClass().equals(TrafficClass.DEFAULT)) {
            json.put("port", port(transfer.trafficClass()));
        }
        if (tuple.isUdp()) {
            json.put("from", sender.apply(from.get(0))).put("to", receiver.apply(to.get(0)))
                    .put("mbps", mbps(transfer.ratesBps().get(way))).put("steerable", true);
            return;
        }
        from.stream().map(sender).forEach(json.putArray("from")::add);
        to.stream().map(receiver).forEach(json.putArray("to")::add);
        json.put("accessMbps", mbps(accessBps))
                .put("agent", transfer.subflows().stream().anyMatch(SubflowState::commandable));
        if (Double.isFinite(transfer.limitBps())) {
            json.put("demandMbps", mbps(transfer.ratesBps().get(way)));
        }
    }

    /** Classes go by their names, since one may be changed while a snapshot is taken. */
    private int port(TrafficClass trafficClass) {
        int index = Lists.transform(classes, TrafficClass::name).indexOf(trafficClass.name());
        if (index < 0) {
            classes.add(trafficClass);
        }
        return FIRST_CLASS_PORT + (index < 0 ? classes.size() - 1 : index);
    }

    private List<Port> ports(TransferState transfer, Function<Route, Port> end) {
        return routes(transfer).map(end).distinct().limit(MAX_INTERFACES).collect(toList());
    }

    /** A scenario knows a switch only by its links, so the ports of one that has none become switches too. */
    private String attachment(Port port, boolean slower) {
        if (users.count(port) == 1 && !slower && !topology.outgoing(topology.indexOf(port)).isEmpty()) {
            return name(port);
        }
        String own = name(port) + "/" + port.number();
        putRates(link(name(port), own), topology.capacityBps(port), topology.upBps(port)).put("delayMs", 0);
        return own;
    }

    private String name(Port port) {
        return names.getOrDefault(port.switchId(), port.switchId());
    }

    private static double mbps(double bps) {
        return Doubles.constrainToRange(Math.rint(bps / 1e3) / 1e3, MIN_MBPS, MAX_MBPS);
    }
}
