package org.scmptcp.gui.overlay;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;
import static org.scmptcp.api.SubflowInfo.State.ACTIVE;
import static org.scmptcp.gui.overlay.Samples.connection;
import static org.scmptcp.gui.overlay.Samples.link;
import static org.scmptcp.gui.overlay.Samples.subflow;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Query;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;

class AnswerTest {
    private static final List<LinkInfo> LINKS = List.of(link(1, 2, 1).bottleneck(true).build(),
            link(2, 1, 0).build(), link(2, 4, 0.2).build(), link(3, 2, 0.95).bottleneck(true).flows(3).build());

    private final ScmptcpService service = Samples.service(LINKS, 10_000);

    @Test
    void theServiceSearchesAndPages() throws IOException {
        JsonNode answer = ask("{'search': 'sat-3 :80', 'switch': 'of:3', 'link': 'of:2/4', 'page': 1}");
        verify(service).connections(Query.parse(Map.of("search", "sat-3 :80", "switch", "of:3", "link", "of:2/4",
                "sort", "state", "offset", "6", "limit", "6")));
        verify(service, never()).connections();
        assertEquals(List.of("c6", "c7", "c8", "c9", "c10", "c11"), listed(answer));
        assertEquals(10_000, answer.get("matches").asInt());
    }

    @Test
    void pageBeyondTheEndIsTheLast() throws IOException {
        JsonNode beyond = ask("{'page': 2147483647, 'switch': '', 'link': '', 'chosen': ''}");
        assertEquals(beyond.get("pages").asInt() - 1, beyond.get("page").asInt());
        assertTrue(listed(beyond).contains("c9999"));
    }

    @Test
    void switchThatIsGoneMatchesNothing() throws IOException {
        doThrow(new ScmptcpException.NotFound("switch", "gone")).when(service).connections(any());
        JsonNode answer = ask("{'switch': 'of:9'}");
        assertEquals(List.of(0, 10_000), List.of(answer.get("matches").asInt(), answer.get("total").asInt()));
    }

    @Test
    void subflowsOnOneLinkGetLanesOfTheirOwn() throws IOException {
        when(service.connection("wide"))
                .thenReturn(connection("wide", subflow(7002, "124", ACTIVE), subflow(7003, "1234", ACTIVE)));
        JsonNode answer = ask("{'chosen': 'wide'}");
        JsonNode lanes = answer.at("/chosen/lanes");
        assertEquals(List.of("1", "2", "1", "2"), lanes.findValuesAsText("number"));
        assertEquals(List.of("-0.5", "0.5", "0.0", "0.0"), lanes.findValuesAsText("offset"));
        assertEquals(json("['of:2/3-of:3/2', 'of:3/2-of:2/3']"), lanes.at("/3/linkIds"));
        assertEquals(json("['Sat-1', 'Sat-2', 'Sat-4']"), answer.at("/chosen/subflows/0/path"));
        assertEquals(List.of("1", "2"), answer.at("/chosen/subflows").findValuesAsText("bottlenecks"));
        assertFalse(answer.get("highlights").toString().contains("port-traffic"));
    }

    @Test
    void connectionThatIsGoneLeavesTheLoadOnShow() throws IOException {
        when(service.connection("gone")).thenThrow(new ScmptcpException.NotFound("connection", "gone"));
        JsonNode answer = ask("{'chosen': 'gone'}");
        assertFalse(answer.has("chosen"));
        assertTrue(answer.get("highlights").toString().contains("port-traffic-red"));
        assertEquals(List.of("Sat-3", "Sat-1"), answer.get("bottlenecks").findValuesAsText("from"));
    }

    @Test
    void eachLineIsPaintedUnderTheIdsOfBothDirections() throws IOException {
        JsonNode painted = ask("{}").at("/highlights/links");
        assertEquals(6, painted.size());
        assertEquals(Set.of("of:1/2-of:2/1", "of:2/1-of:1/2"), Streams.stream(painted)
                .filter(link -> link.get("label").asText().equals("▲ 100%"))
                .filter(link -> link.get("css").asText().contains("port-traffic-red"))
                .map(link -> link.get("id").asText()).collect(toSet()));
    }

    @Test
    void bottlenecksAreListedOnceForEachLineUpToTheLimit() throws IOException {
        when(service.links()).thenReturn(IntStream.rangeClosed(0, 100).boxed()
                .flatMap(end -> Stream.of(link(end, end + 1, 1), link(end + 1, end, 1)))
                .map(link -> link.bottleneck(true).build()).collect(toList()));
        JsonNode answer = ask("{}");
        assertEquals(100, answer.get("bottlenecks").size());
        assertEquals(101, answer.get("bottleneckCount").asInt());
    }

    @Test
    void malformedQuestionNamesItsField() {
        Map.of("{'page': -1}", "page", "{'page': '1'}", "page", "{'switch': 1}", "switch",
                "{'link': ['a']}", "link", "{'chosen': {}}", "chosen",
                "{'search': '" + "x".repeat(Question.MAX_TEXT_LENGTH + 1) + "'}", "search").forEach((text, field) ->
                assertTrue(assertThrows(IllegalArgumentException.class, () -> ask(text)).getMessage()
                        .startsWith(field + ": expected"), text));
    }

    private JsonNode ask(String question) throws IOException {
        return Answer.to(new Question(json(question)), service, id -> id.toString().replace("of:", "Sat-"));
    }

    private static List<String> listed(JsonNode answer) {
        return answer.get("connections").findValuesAsText("id");
    }

    private static JsonNode json(String text) throws IOException {
        return new ObjectMapper().readTree(text.replace('\'', '"'));
    }
}
