package org.scmptcp.app.service;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.onosproject.net.LinkKey;
import org.scmptcp.api.Bottleneck;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.Json;
import org.scmptcp.api.Page;
import org.scmptcp.api.Query;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.operate.ConnectionsSnapshot;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.operate.SubflowSnapshot;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** Filters, sorts and pages the connections, away from the engine's thread. Only what is returned is converted. */
final class ConnectionListing {
    private final ConnectionsSnapshot snapshot;

    ConnectionListing(ConnectionsSnapshot snapshot) {
        this.snapshot = snapshot;
    }

    List<ConnectionInfo> all() {
        ListMultimap<String, SubflowSnapshot> rows = byConnection();
        return snapshot.connections.stream().map(each -> info(each, rows.get(each.id()))).collect(toList());
    }

    Page<ConnectionInfo> connections(Query query, NetworkNames names) {
        Predicate<SubflowSnapshot> filter = filter(query, names);
        return page(query, Multimaps.asMap(byConnection()).values().stream()
                        .filter(rows -> rows.stream().anyMatch(filter)),
                row -> row.connectionAgeMs, rows -> info(rows.get(0).connection, rows));
    }

    Page<SubflowInfo> subflows(Query query, NetworkNames names) {
        return page(query, snapshot.subflows.stream().filter(filter(query, names)).map(List::of),
                row -> row.ageMs, rows -> info(rows.get(0)));
    }

    /** The subflows whose data crosses each of these links. */
    ListMultimap<LinkName, SubflowSnapshot> users(Set<LinkName> links) {
        ListMultimap<LinkName, SubflowSnapshot> users = ArrayListMultimap.create();
        snapshot.subflows.forEach(row -> row.dataLinks().filter(links::contains).forEach(link -> users.put(link, row)));
        return users;
    }

    /** As many as a bottleneck lists. */
    List<SubflowInfo> fastest(List<SubflowSnapshot> rows) {
        return rows.stream().sorted(Comparator.comparingDouble(row -> -row.rateBps().orElse(0.0)))
                .limit(Bottleneck.MAX_LISTED).map(this::info).collect(toList());
    }

    private ListMultimap<String, SubflowSnapshot> byConnection() {
        return Multimaps.index(snapshot.subflows, row -> row.connection.id());
    }

    /** An item is a connection's rows, or one subflow's. */
    private <T> Page<T> page(Query query, Stream<List<SubflowSnapshot>> found,
            ToDoubleFunction<SubflowSnapshot> age, Function<List<SubflowSnapshot>, T> translation) {
        List<List<SubflowSnapshot>> items = sorted(found.collect(toList()), query, age);
        return Page.of(items.stream().skip(query.offset()).limit(query.limit()).map(translation).collect(toList()),
                items.size(), query.offset(), query.limit());
    }

    private List<List<SubflowSnapshot>> sorted(
            List<List<SubflowSnapshot>> items, Query query, ToDoubleFunction<SubflowSnapshot> age) {
        switch (query.sort()) {
            case ID:
                return by(items, query, rows -> rows.get(0).connection.id());
            case SRC:
                return by(items, query, rows -> endKey(rows.get(0).tuple()));
            case DST:
                return by(items, query, rows -> endKey(rows.get(0).tuple().reversed()));
            case RATE:
                return by(items, query, rows -> rows.stream().flatMap(row -> row.rateBps().stream())
                        .reduce(Double::sum).orElse(-1.0));
            case DELAY:
                return by(items, query, rows -> most(rows, this::delayMs));
            case AGE:
                return by(items, query, rows -> most(rows, age));
            case HOPS:
                return by(items, query, rows -> most(rows, row -> row.subflow.route().hops()));
            case STATE:
                return by(items, query, rows -> -most(rows, row -> -row.subflow.state().ordinal()));
            case SUBFLOWS:
                return by(items, query, rows -> rows.get(0).connection.subflows().size());
            default:
                return query.descending() ? Lists.reverse(items) : items;
        }
    }

    /** Each key is computed once. */
    private static <K extends Comparable<K>> List<List<SubflowSnapshot>> by(
            List<List<SubflowSnapshot>> items, Query query, Function<List<SubflowSnapshot>, K> key) {
        Comparator<K> order = query.descending() ? Comparator.reverseOrder() : Comparator.naturalOrder();
        return items.stream().map(item -> Map.entry(key.apply(item), item)).sorted(Map.Entry.comparingByKey(order))
                .map(Map.Entry::getValue).collect(toList());
    }

    private static double most(List<SubflowSnapshot> rows, ToDoubleFunction<SubflowSnapshot> measure) {
        return rows.stream().mapToDouble(measure).max().orElseThrow();
    }

    /** Sorts as the source's address, IPv4 first, and then its port do. */
    private static String endKey(Tuple tuple) {
        byte[] address = tuple.src().bytes();
        return (char) address.length + new String(address, StandardCharsets.ISO_8859_1) + (char) tuple.srcPort();
    }

    private Predicate<SubflowSnapshot> filter(Query query, NetworkNames names) {
        List<Predicate<SubflowSnapshot>> tests = new ArrayList<>();
        query.connection()
                .ifPresent(name -> tests.add(row -> idAndTokens(row.connection).anyMatch(name::equalsIgnoreCase)));
        query.address().ifPresent(prefix -> {
            Address address = Address.of(prefix.address().toOctets());
            tests.add(row -> address.sharesPrefix(row.tuple().src(), prefix.prefixLength())
                    || address.sharesPrefix(row.tuple().dst(), prefix.prefixLength()));
        });
        query.port()
                .ifPresent(port -> tests.add(row -> row.tuple().srcPort() == port || row.tuple().dstPort() == port));
        query.switchId().map(text -> names.switchId("switch", text))
                .ifPresent(id -> tests.add(row -> row.subflow.route().switches().contains(id)));
        query.link().map(text -> names.port("link", text))
                .ifPresent(port -> tests.add(row -> uses(row.subflow.route(), port)));
        query.state().ifPresent(state -> tests.add(row -> row.subflow.state() == state));
        query.pinned().ifPresent(pinned -> tests.add(row -> isPinned(row) == pinned));
        query.search().map(text -> new Search(text, names)).ifPresent(
                search -> tests.add(row -> search.finds(row.tuple(), row.subflow.route(), () -> details(row))));
        return tests.stream().reduce(row -> true, Predicate::and);
    }

    private static boolean uses(Route route, Port port) {
        return IntStream.rangeClosed(0, route.hops())
                .anyMatch(at -> route.inPort(at).equals(port) || route.outPort(at).equals(port));
    }

    private static Stream<String> idAndTokens(Connection connection) {
        return Stream.concat(Stream.of(connection.id()), Stream.of(connection.clientToken(), connection.serverToken())
                .flatMap(Optional::stream).map(Json::token));
    }

    private double delayMs(SubflowSnapshot row) {
        return snapshot.topology.delayMs(row.subflow.route());
    }

    private boolean isPinned(SubflowSnapshot row) {
        return snapshot.pinned.contains(row.tuple().canonical());
    }

    private Optional<String> className(SubflowSnapshot row) {
        return row.connection.classIn(snapshot.classes).label();
    }

    /** What a search looks at besides the ends and the path. */
    private String details(SubflowSnapshot row) {
        return row.subflow.state() + " " + idAndTokens(row.connection).collect(joining(" "))
                + (isPinned(row) ? " pinned" : "") + className(row).map(" "::concat).orElse("");
    }

    private ConnectionInfo info(Connection connection, List<SubflowSnapshot> rows) {
        return ConnectionInfo.of(connection.id(), connection.version().number(), connection.clientToken(),
                connection.serverToken(), connection.maxSubflows(), Lists.transform(rows, this::info),
                rows.stream().mapToLong(row -> row.connectionAgeMs).max().orElse(0), connection.owner());
    }

    private SubflowInfo info(SubflowSnapshot row) {
        Subflow subflow = row.subflow;
        Tuple tuple = row.tuple();
        Route route = subflow.route();
        return SubflowInfo.builder().connectionId(row.connection.id()).protocol(Translation.protocol(tuple))
                .src(Translation.ip(tuple.src())).srcPort(tuple.srcPort())
                .dst(Translation.ip(tuple.dst())).dstPort(tuple.dstPort())
                .vlan(Optional.of(tuple.vlan()).filter(vlan -> vlan != Frame.UNTAGGED))
                .pathId(subflow.pathId()).openedByServer(subflow.openedByServer()).state(subflow.state())
                .path(Translation.path(route))
                .links(route.links().stream()
                        .map(link -> LinkKey.linkKey(Translation.point(link.src()), Translation.point(link.dst())))
                        .collect(toImmutableList()))
                .ingress(Optional.of(Translation.point(route.source())))
                .egress(Optional.of(Translation.point(route.target())))
                .rateBps(row.rateBps()).delayMs(delayMs(row)).pinned(isPinned(row)).ageMs(row.ageMs)
                .trafficClass(className(row)).build();
    }
}
