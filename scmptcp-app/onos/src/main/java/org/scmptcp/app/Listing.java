package org.scmptcp.app;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.onosproject.net.LinkKey;
import org.scmptcp.api.Bottleneck;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.Json;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Page;
import org.scmptcp.api.Query;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.operate.Birth;
import org.scmptcp.engine.operate.Census;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.operate.LinkState;
import org.scmptcp.engine.operate.Running;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** Filters, sorts and pages a census, away from the engine's thread. Only what is returned is converted. */
final class Listing {
    private final Census census;
    private final Map<Ends, Running> running = new HashMap<>();
    private final Map<Ends, Birth> births = new HashMap<>();

    Listing(Census census) {
        this.census = census;
        census.running.forEach(each -> running.put(each.ends(), each));
        census.births.forEach(each -> births.put(each.ends(), each));
    }

    List<ConnectionInfo> all() {
        return census.connections.stream().map(this::info).collect(toList());
    }

    Page<ConnectionInfo> connections(Query query, Places places) {
        Predicate<Row> filter = filter(query, places);
        return page(query, census.connections.stream().map(connection -> rows(connection).collect(toList()))
                .filter(rows -> rows.stream().anyMatch(filter)), rows -> info(rows.get(0).connection));
    }

    Page<SubflowInfo> subflows(Query query, Places places) {
        return page(query, census.connections.stream().flatMap(this::rows).filter(filter(query, places)).map(List::of),
                rows -> rows.get(0).info());
    }

    /** The bottlenecks among the links, the oldest first, with the subflows whose data crosses each. */
    List<Bottleneck> bottlenecks(List<LinkState> links, Function<LinkState, LinkInfo> translation) {
        Map<LinkName, List<Row>> users = new HashMap<>();
        List<LinkState> full = links.stream().filter(link -> link.congestedForMs() >= 0)
                .sorted(Comparator.comparingLong(link -> -link.congestedForMs())).collect(toList());
        full.forEach(link -> users.put(link.name(), new ArrayList<>()));
        census.connections.stream().flatMap(this::rows).forEach(row -> row.dataDirections()
                .flatMap(direction -> LinkName.along(row.subflow.route().toward(direction)).stream())
                .filter(users::containsKey).forEach(link -> users.get(link).add(row)));
        return full.stream().map(link -> Bottleneck.of(translation.apply(link), link.congestedForMs(),
                users.get(link.name()).size(),
                users.get(link.name()).stream().sorted(Comparator.comparingDouble(row -> -row.rateBps().orElseThrow()))
                        .limit(Bottleneck.MAX_LISTED).map(Row::info).collect(toList()))).collect(toList());
    }

    private Stream<Row> rows(Connection connection) {
        return connection.subflows().stream().map(subflow -> new Row(connection, subflow));
    }

    private ConnectionInfo info(Connection connection) {
        return ConnectionInfo.of(connection.id(), connection.version().number(), connection.clientToken(),
                connection.serverToken(), connection.maxSubflows(), rows(connection).map(Row::info).collect(toList()),
                rows(connection).mapToLong(row -> row.ageMs(true)).max().orElse(0), connection.owner());
    }

    /** An item is a connection's rows, or one subflow's. */
    private static <T> Page<T> page(Query query, Stream<List<Row>> found, Function<List<Row>, T> translation) {
        List<List<Row>> items = sorted(found.collect(toList()), query);
        return Page.of(items.stream().skip(query.offset()).limit(query.limit()).map(translation).collect(toList()),
                items.size(), query.offset(), query.limit());
    }

    private static List<List<Row>> sorted(List<List<Row>> items, Query query) {
        switch (query.sort()) {
            case ID:
                return by(items, query, rows -> rows.get(0).connection.id());
            case SRC:
                return by(items, query, rows -> endKey(rows.get(0).tuple));
            case DST:
                return by(items, query, rows -> endKey(rows.get(0).tuple.reversed()));
            case RATE:
                return by(items, query, rows -> rows.stream().flatMap(row -> row.rateBps().stream())
                        .reduce(Double::sum).orElse(-1.0));
            case DELAY:
                return by(items, query, rows -> most(rows, Row::delayMs));
            case AGE:
                return by(items, query, rows -> most(rows, row -> row.ageMs(isWhole(rows))));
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

    private static boolean isWhole(List<Row> rows) {
        return rows.size() == rows.get(0).connection.subflows().size();
    }

    /** Each key is computed once. */
    private static <K extends Comparable<K>> List<List<Row>> by(
            List<List<Row>> items, Query query, Function<List<Row>, K> key) {
        Comparator<K> order = query.descending() ? Comparator.reverseOrder() : Comparator.naturalOrder();
        return items.stream().map(item -> Map.entry(key.apply(item), item)).sorted(Map.Entry.comparingByKey(order))
                .map(Map.Entry::getValue).collect(toList());
    }

    private static double most(List<Row> rows, ToDoubleFunction<Row> measure) {
        return rows.stream().mapToDouble(measure).max().orElseThrow();
    }

    /** Sorts as the source's address, IPv4 first, and then its port do. */
    private static String endKey(Tuple tuple) {
        byte[] address = tuple.src().bytes();
        return (char) address.length + new String(address, StandardCharsets.ISO_8859_1) + (char) tuple.srcPort();
    }

    private static Predicate<Row> filter(Query query, Places places) {
        List<Predicate<Row>> tests = new ArrayList<>();
        query.connection().ifPresent(name -> tests.add(row -> names(row.connection).anyMatch(name::equalsIgnoreCase)));
        query.address().ifPresent(prefix -> {
            Address address = Address.of(prefix.address().toOctets());
            tests.add(row -> address.sharesPrefix(row.tuple.src(), prefix.prefixLength())
                    || address.sharesPrefix(row.tuple.dst(), prefix.prefixLength()));
        });
        query.port().ifPresent(port -> tests.add(row -> row.tuple.srcPort() == port || row.tuple.dstPort() == port));
        query.switchId().map(text -> places.switchId("switch", text))
                .ifPresent(id -> tests.add(row -> row.subflow.route().switches().contains(id)));
        query.link().map(text -> places.port("link", text))
                .ifPresent(port -> tests.add(row -> uses(row.subflow.route(), port)));
        query.state().ifPresent(state -> tests.add(row -> row.state() == state));
        query.pinned().ifPresent(pinned -> tests.add(row -> row.isPinned() == pinned));
        query.search().map(text -> List.of(text.toLowerCase(Locale.ROOT).strip().split("\\s+")))
                .ifPresent(words -> tests.add(row -> words.stream().allMatch(row.text(places)::contains)));
        return tests.stream().reduce(row -> true, Predicate::and);
    }

    private static boolean uses(Route route, Port port) {
        return IntStream.rangeClosed(0, route.hops())
                .anyMatch(at -> route.inPort(at).equals(port) || route.outPort(at).equals(port));
    }

    private static Stream<String> names(Connection connection) {
        return Stream.concat(Stream.of(connection.id()), Stream.of(connection.clientToken(), connection.serverToken())
                .flatMap(Optional::stream).map(Json::token));
    }

    /** One subflow of one connection. */
    private final class Row {
        final Connection connection;
        final Subflow subflow;
        final Tuple tuple;

        Row(Connection connection, Subflow subflow) {
            this.connection = connection;
            this.subflow = subflow;
            tuple = subflow.ends().tuple();
        }

        Optional<Double> rateBps() {
            return Optional.ofNullable(running.get(subflow.ends())).map(each -> each.forwardBps() + each.reverseBps())
                    .filter(bps -> !bps.isNaN());
        }

        Stream<Direction> dataDirections() {
            Running rates = running.get(subflow.ends());
            return Stream.of(Direction.values()).filter(direction -> rates != null
                    && (direction == Direction.FORWARD ? rates.forwardBps() : rates.reverseBps()) > 0);
        }

        double delayMs() {
            return census.topology.delayMs(subflow.route());
        }

        long ageMs(boolean ofConnection) {
            Birth birth = births.get(subflow.ends());
            return birth == null ? 0 : census.atMs - (ofConnection ? birth.connectionAtMs() : birth.atMs());
        }

        boolean isPinned() {
            return census.pinned.contains(tuple.canonical());
        }

        SubflowInfo.State state() {
            return SubflowInfo.State.valueOf(subflow.state().name());
        }

        /** All that a search looks at. */
        String text(Places places) {
            StringBuilder text = new StringBuilder().append(tuple).append(' ').append(state());
            names(connection).forEach(name -> text.append(' ').append(name));
            subflow.route().switches().forEach(id -> text.append(' ').append(id).append(' ').append(places.name(id)));
            return text.append(isPinned() ? " pinned" : "").toString().toLowerCase(Locale.ROOT);
        }

        SubflowInfo info() {
            Route route = subflow.route();
            return SubflowInfo.builder().connectionId(connection.id())
                    .src(Translation.ip(tuple.src())).srcPort(tuple.srcPort())
                    .dst(Translation.ip(tuple.dst())).dstPort(tuple.dstPort())
                    .vlan(Optional.of(tuple.vlan()).filter(vlan -> vlan != Frame.UNTAGGED))
                    .pathId(subflow.pathId()).openedByServer(subflow.openedByServer()).state(state())
                    .path(Translation.path(route))
                    .links(route.links().stream()
                            .map(link -> LinkKey.linkKey(Translation.point(link.src()), Translation.point(link.dst())))
                            .collect(toImmutableList()))
                    .ingress(Optional.of(Translation.point(route.source())))
                    .egress(Optional.of(Translation.point(route.target())))
                    .rateBps(rateBps()).delayMs(delayMs()).pinned(isPinned()).ageMs(ageMs(false))
                    .build();
        }
    }
}
