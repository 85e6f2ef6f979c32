package org.scmptcp.app.service;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

class SearchTest {
    private static final String FIRST = "of:0000000000000001";
    private static final NetworkNames NAMES = new NetworkNames(
            Map.of(FIRST, "s1", "of:000000000000000a", "s10", "of:000000000000000b", "Edge West"), List.of());
    /** By a letter: the client's address, and the switch. */
    private static final Map<String, List<String>> FLOWS = new TreeMap<>(Map.of(
            "a", List.of("10.0.0.1", FIRST), "b", List.of("10.0.0.12", "of:000000000000000a"),
            "c", List.of("10.0.1.1", "of:000000000000000b"), "d", List.of("2001:db8::1", "of:000000000000000b")));

    private static String found(String text) {
        Search search = new Search(text, NAMES);
        return FLOWS.keySet().stream().filter(letter -> {
            Address client = Address.parse(FLOWS.get(letter).get(0));
            String at = FLOWS.get(letter).get(1);
            Address server = Address.parse(client.isIpv6() ? "2001:db8::2" : "192.0.2.2");
            return search.finds(Tuple.of(Frame.UNTAGGED, client, 40_000, server, 5001),
                    Route.of(Port.of(at, 1), List.of(), Port.of(at, 2)), () -> "ACTIVE");
        }).collect(joining());
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', value = {"s1;a", "S10;b", "of:1;a", "edge west;cd", "edge;cd", "s1 s10;''",
        "10.0.0.1;a", "10.0.0.;ab", "10.0.0.0/24;ab", "10.0.0.0/33;''", "2001:db8::/32;d", "2001:db8::;d",
        "2001:0db8::0001;d", ":5001 active;abcd", "nowhere;''", "TCP;abcd", "udp;''",
        "10.0.0.1:40000 > 192.0.2.2:5001 | active, class act |   9.53 |     77 | s1;a",
        "10.0.0.1 \u2192 192.0.2.2:5001;a", "10.0.0.12 \u2192 192.0.2.2:5001\t3\t1.25 Mbit/s;b",
        "2001:db8::1 \u2192 [2001:db8::2]:5001 active \u2013;d",
        "10.0.0.1:40000 > 192.0.2.2:5001, pathId=7, state=active, 0.31 Mbit/s, path=s1;a"})
    void findsWhatWasMeant(String text, String letters) {
        assertEquals(letters, found(text));
    }

    @Test
    void anyTextCanBeSearchedFor() {
        Random random = new Random(1);
        List<String> pieces = List.of("10.0.0.1", "::", "ffff:", "/", "9", "999", "%", " ", "=", "bit/s", "[", "\\");
        for (int round = 0; round < 2000; round++) {
            String text = random.ints(1 + random.nextInt(5), 0, pieces.size()).mapToObj(pieces::get).collect(joining());
            assertDoesNotThrow(() -> found(text), text);
        }
    }
}
