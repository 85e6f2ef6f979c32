package org.scmptcp.app.service;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.scmptcp.app.testing.Rig.assertRefused;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ListMultimap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.api.Bottleneck;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.Json;
import org.scmptcp.api.Query;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.operate.ConnectionsSnapshot;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.operate.SubflowSnapshot;
import org.scmptcp.engine.settings.ClassList;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;

class ConnectionListingTest {
    private static final int COUNT = 10_000;
    private static final Route LOCAL = Route.of(Port.of("of:1", 8), List.of(), Port.of("of:1", 9));
    private static final NetworkNames NAMES =
            new NetworkNames(Map.of("of:1", "Left", "of:2", "Right"), List.of(Rig.LINK));
    private static final ConnectionsSnapshot SNAPSHOT = snapshot();
    private static final ConnectionListing LISTING = new ConnectionListing(SNAPSHOT);

    /** Connection n has a subflow across the link at n bit/s. Every tenth has an idle one within a switch too. */
    private static ConnectionsSnapshot snapshot() {
        List<Connection> connections = new ArrayList<>();
        List<SubflowSnapshot> subflows = new ArrayList<>();
        for (int n = 0; n < COUNT; n++) {
            Subflow active = Rig.subflow(Rig.ends(n, 5000), SubflowInfo.State.ACTIVE, Rig.ROUTE);
            Subflow idle = Rig.subflow(Rig.ends(n, 6000), SubflowInfo.State.IDLE, LOCAL);
            Connection connection = n % 10 > 0 ? Rig.connection(n, active) : Rig.connection(n, active).with(idle);
            connections.add(connection);
            subflows.add(new SubflowSnapshot(connection, active, COUNT - n, COUNT - n, n, 0));
            if (n % 10 == 0) {
                subflows.add(new SubflowSnapshot(connection, idle, 0, 0, Double.NaN, Double.NaN));
            }
        }
        return new ConnectionsSnapshot(
                Rig.TOPOLOGY, connections, subflows, Set.of(Rig.ends(7, 5000).tuple().canonical()), ClassList.EMPTY);
    }

    private static Query query(String text) {
        return Query.parse(Splitter.on('&').withKeyValueSeparator('=').split(text));
    }

    @ParameterizedTest
    @CsvSource({"limit=1,10000,11000", "address=10.1.0.0/24,256,282", "address=10.2.0.1,10000,11000",
        "address=::/0,0,0", "port=6000,1000,1000", "switch=Right,10000,10000", "link=host-of:1/8,1000,1000",
        "link=of:2/1,10000,10000", "state=idle,1000,1000", "state=idle&switch=Right,0,0", "pinned=true,1,1",
        "connection=000000000000000A,1,2", "search=10.1.0.20: RIGHT,1,1"})
    void filtersCountWhatMatches(String text, int connections, int subflows) {
        assertEquals(List.of(connections, subflows), List.of(
                LISTING.connections(query(text), NAMES).total(), LISTING.subflows(query(text), NAMES).total()));
    }

    @ParameterizedTest
    @CsvSource({"sort=rate&order=desc,9997", "sort=age,9997", "sort=src&order=desc,9997", "sort=id,2",
        "order=desc,9997", "sort=subflows&order=desc,20"})
    void pageIsCutFromTheSortedWhole(String text, int first) {
        List<ConnectionInfo> page = LISTING.connections(query(text + "&offset=2&limit=3"), NAMES).items();
        assertEquals(List.of(3, first), List.of(page.size(), Integer.parseInt(page.get(0).id(), 16)));
    }

    @Test
    void connectionIsFoundByItsTokenAndShowsNoKey() {
        Connection seventh = SNAPSHOT.connections.get(7);
        JsonNode json = Json.connections(
                LISTING.connections(query("connection=" + Json.token(seventh.serverToken().orElseThrow())), NAMES));
        assertEquals("[1, 7, 5.0, true, 9993, \"of:1/1-of:2/1\"]", Stream.of("/total", "/connections/0/rateBps",
                "/connections/0/delayMs", "/connections/0/pinned", "/connections/0/ageMs",
                "/connections/0/subflows/0/links/0").map(json::at).collect(toList()).toString());
        long key = seventh.serverKey().orElseThrow().secret();
        assertFalse(json.toString().contains(Long.toHexString(key)) || json.toString().contains(Long.toString(key)));
        assertRefused(ScmptcpException.Kind.NOT_FOUND, "switch", () -> LISTING.subflows(query("switch=x"), NAMES));
    }

    @Test
    void bottleneckListsTheFastestOfThoseThatSendItsWay() {
        LinkName forward = LinkName.of(Rig.LINK);
        ListMultimap<LinkName, SubflowSnapshot> users =
                LISTING.users(Set.of(forward, LinkName.of(Rig.LINK.reversed())));
        assertEquals(List.of(Set.of(forward), COUNT - 1), List.of(users.keySet(), users.size()));
        List<SubflowInfo> fastest = LISTING.fastest(users.get(forward));
        assertEquals(Bottleneck.MAX_LISTED, fastest.size());
        assertEquals(Optional.of(COUNT - 1.0), fastest.get(0).rateBps());
    }
}
