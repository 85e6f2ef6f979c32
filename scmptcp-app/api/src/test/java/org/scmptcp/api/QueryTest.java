package org.scmptcp.api;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryTest {
    @ParameterizedTest
    @CsvSource({"prot,80", "port,65536", "limit,0", "offset,-1", "address,example.org", "address,10.0.0.0/33",
        "state,gone", "sort,up", "order,down", "pinned,yes"})
    void badValueNamesItsKey(String key, String value) {
        assertEquals(key, assertThrows(ScmptcpException.BadInput.class, () -> Query.parse(Map.of(key, value))).field());
    }

    @Test
    void anyTextIsReadOrRefusedInPrintableWords() {
        Random random = new Random(1);
        List<String> parts = List.of("10.0.0.1", "::", "[", "]", ":", "/", "8", "-", ",", "moved", "\u001b", "%", " ");
        int read = 0;
        for (int i = 0; i < 5000; i++) {
            String text = random.ints(random.nextInt(5), 0, parts.size()).mapToObj(parts::get).collect(joining());
            try {
                if (i % 3 == 0) {
                    Query.parse(Map.of(Query.KEYS.get(random.nextInt(Query.KEYS.size())), text));
                } else if (i % 3 == 1) {
                    EventQuery.parse(Map.of(EventQuery.KEYS.get(random.nextInt(EventQuery.KEYS.size())), text));
                } else {
                    FlowId.parse(text, "10.0.0.2:80");
                }
                read++;
            } catch (ScmptcpException e) {
                assertTrue(e.getMessage().matches("[ -~]+"), e.getMessage());
            }
        }
        assertTrue(read > 500);
    }

    @Test
    void flowIsReadAsItIsWritten() {
        assertEquals("[2001:db8::1]:1 > [::2]:80", FlowId.parse("[2001:db8::1]:1", "[::2]:80").toString());
    }
}
