package org.scmptcp.gui.overlay;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.api.SubflowInfo.State.ACTIVE;
import static org.scmptcp.api.SubflowInfo.State.IDLE;
import static org.scmptcp.gui.overlay.Samples.connection;
import static org.scmptcp.gui.overlay.Samples.link;
import static org.scmptcp.gui.overlay.Samples.subflow;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.LinkInfo;

class AnswerTest {
    private static final List<LinkInfo> LINKS = List.of(link(1, 2, 1).bottleneck(true).build(),
            link(2, 1, 0).build(), link(2, 4, 0.2).build(), link(3, 2, 0.95).bottleneck(true).flows(3).build());

    private List<ConnectionInfo> connections = List.of(connection("old", subflow(7001, "13", IDLE)),
            connection("wide", subflow(7002, "124", ACTIVE), subflow(7003, "1234", ACTIVE)),
            connection("back", subflow(7004, "42", ACTIVE)));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', value = {"{} | wide back old", "{'search': ':7003'} | wide",
        "{'search': 'CAFE1B5C'} | back", "{'search': ' [fd00::2]:80  sat-3 '} | wide old",
        "{'search': '.*'} | \"\"", "{'via': ['of:3']} | wide old", "{'via': ['of:2', 'of:4']} | wide back",
        "{'via': ['of:1', 'of:3']} | old", "{'via': ['of:4'], 'search': 'sat-1'} | wide"})
    void listsTheMatchesWithTheMostLiveSubflowsFirst(String question, String ids) throws IOException {
        assertEquals(ids, String.join(" ", listed(ask(question))));
    }

    @Test
    void tenThousandConnectionsArePagedAndAnyOneCanBeFound() throws IOException {
        connections = IntStream.range(0, 10_000).mapToObj(i -> connection("c" + i, subflow(20_000 + i, "12", ACTIVE)))
                .collect(toList());
        JsonNode second = ask("{'page': 1}");
        assertEquals("c" + Answer.PAGE_SIZE, listed(second).get(0));
        assertEquals(10_000, second.get("matches").asInt());
        assertTrue(second.toString().length() < 2000);

        JsonNode beyond = ask("{'page': 2147483647}");
        assertEquals(beyond.get("pages").asInt() - 1, beyond.get("page").asInt());
        assertTrue(listed(beyond).contains("c9999"));
        assertEquals(List.of("c8765"), listed(ask("{'search': ':28765', 'page': 9}")));
    }

    @Test
    void subflowsOnOneLinkGetLanesOfTheirOwn() throws IOException {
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
        JsonNode answer = ask("{'chosen': 'gone'}");
        assertFalse(answer.has("chosen"));
        assertTrue(answer.get("highlights").toString().contains("port-traffic-red"));
        assertEquals(List.of("Sat-3", "Sat-1"), answer.get("bottlenecks").findValuesAsText("from"));
    }

    @Test
    void malformedQuestionNamesItsField() {
        Map.of("{'page': -1}", "page", "{'page': '1'}", "page", "{'via': 'of:1'}", "via", "{'via': [1]}", "via",
                "{'via': ['a', 'b', 'c']}", "via", "{'chosen': {}}", "chosen",
                "{'search': '" + "x".repeat(Question.MAX_TEXT_LENGTH + 1) + "'}", "search").forEach((text, field) ->
                assertTrue(assertThrows(IllegalArgumentException.class, () -> ask(text)).getMessage()
                        .startsWith(field + ": expected"), text));
    }

    private JsonNode ask(String question) throws IOException {
        return Answer.to(new Question(json(question)), LINKS, connections, id -> id.toString().replace("of:", "Sat-"));
    }

    private static List<String> listed(JsonNode answer) {
        return answer.get("connections").findValuesAsText("id");
    }

    private static JsonNode json(String text) throws IOException {
        return new ObjectMapper().readTree(text.replace('\'', '"'));
    }
}
