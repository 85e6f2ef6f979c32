package org.scmptcp.cli;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.scmptcp.api.Json;
import org.scmptcp.api.Page;
import org.scmptcp.api.Query;

/** A command that lists connections or subflows. Its options are the keys of {@link Query#parse}. */
public abstract class QueryCommand extends ScmptcpCommand {
    @Argument(name = "words", multiValued = true,
            description = "Switches, addresses, prefixes, or parts of an id, token, port or state; all must hold")
    List<String> words = List.of();

    @Option(name = "-c", aliases = "--connection", description = "Only the connection with this id or token")
    @Completion(Completers.Connections.class)
    String connection;

    @Option(name = "-a", aliases = "--address", description = "Only with an end at this address or in this prefix")
    String address;

    @Option(name = "-p", aliases = "--port", description = "Only with this port at an end")
    String port;

    @Option(name = "-w", aliases = "--switch", description = "Only through this switch")
    @Completion(Completers.Switches.class)
    String switchId;

    @Option(name = "-l", aliases = "--link", description = "Only over this link")
    @Completion(Completers.Links.class)
    String link;

    @Option(name = "--state", description = "Only active, idle, refused, closing or closed")
    @Completion(Completers.States.class)
    String state;

    @Option(name = "--pinned", description = "Only what is pinned")
    boolean pinned;

    @Option(name = "-s", aliases = "--sort",
            description = "By seen, id, src, dst, rate, delay, age, hops, state or subflows; by default by state, or "
                    + "in JSON as first seen")
    @Completion(Completers.Sorts.class)
    String sort;

    @Option(name = "-r", aliases = "--reverse", description = "In descending order")
    boolean reverse;

    @Option(name = "--offset", description = "Skips so many")
    String offset;

    @Option(name = "-n", aliases = "--limit",
            description = "Shows so many, up to 10000; by default 100, or all in JSON")
    String limit;

    Query query() {
        Map<String, String> texts = new HashMap<>();
        texts.put("search", String.join(" ", words));
        texts.put("connection", connection);
        texts.put("address", address);
        texts.put("port", port);
        texts.put("switch", switchId);
        texts.put("link", link);
        texts.put("state", state);
        texts.put("pinned", pinned ? "true" : null);
        // People see only a first page, which should hold what is being carried.
        texts.put("sort", sort == null && !outputJson() ? Json.name(Query.Sort.STATE) : sort);
        texts.put("order", reverse ? "desc" : null);
        texts.put("offset", offset);
        texts.put("limit", limit);
        return Query.parse(texts);
    }

    /** What to say of an empty list. That there is nothing at all holds only without a filter. */
    String none(String atAll) {
        boolean filtered = pinned || !words.isEmpty()
                || Stream.of(connection, address, port, switchId, link, state).anyMatch(Objects::nonNull);
        return filtered ? "Nothing matches." : atAll;
    }

    /** A program that names no limit gets all, even beyond the most that one page holds. */
    <T> Page<T> page(Function<Query, Page<T>> list) {
        Query query = query();
        if (limit != null || !outputJson()) {
            return list.apply(query);
        }
        List<T> items = new ArrayList<>();
        Page<T> page;
        do {
            page = list.apply(query.toBuilder().offset(query.offset() + items.size()).limit(Query.MAX_LIMIT).build());
            items.addAll(page.items());
        } while (page.items().size() == Query.MAX_LIMIT);
        return Page.of(items, page.total(), query.offset(), Math.max(items.size(), Query.MAX_LIMIT));
    }
}
