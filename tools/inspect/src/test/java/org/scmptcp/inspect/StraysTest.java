package org.scmptcp.inspect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.params.provider.Arguments.arguments;
import static org.scmptcp.inspect.Script.ACCEPT;
import static org.scmptcp.inspect.Script.ACK;
import static org.scmptcp.inspect.Script.BOTH_KEYS;
import static org.scmptcp.inspect.Script.DATA_ACK;
import static org.scmptcp.inspect.Script.FIN;
import static org.scmptcp.inspect.Script.JOIN;
import static org.scmptcp.inspect.Script.JOIN_ACK;
import static org.scmptcp.inspect.Script.JOIN_ANSWER;
import static org.scmptcp.inspect.Script.OFFER;
import static org.scmptcp.inspect.Script.RST;
import static org.scmptcp.inspect.Script.SYN;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A segment counts only if TCP would accept it, and a gap in the capture does not make the rest stray. */
class StraysTest {
    private static final int FAR = 70_000_000;

    /** Each has its sender, flags, sequence number and acknowledgement. */
    static Stream<Arguments> strays() {
        return Stream.of(
                arguments("a reset that acknowledges another SYN", false, RST | ACK, 0, 424_242),
                arguments("a reset that acknowledges too little", false, RST | ACK, 0, 1000),
                arguments("a reset without the ACK flag", false, RST, 0, 1001),
                arguments("a reset with a guessed number", false, RST, 5050, 0),
                arguments("the opener's reset of an earlier flow", true, RST, 900, 0),
                arguments("the opener's reset with a guessed number", true, RST | ACK, 1050, 5001),
                arguments("the opener's stale ACK", true, ACK, 900, 4000),
                arguments("the opener's ACK from far ahead", true, ACK, FAR, FAR),
                arguments("an ACK of what was never sent", true, ACK, 1001, FAR),
                arguments("an ACK of an earlier flow's data", true, ACK, 1001, 4000),
                arguments("the peer's stale ACK", false, ACK, 4000, 900),
                arguments("the opener's stale FIN", true, FIN | ACK, 900, 4000),
                arguments("the peer's FIN beyond the window", false, FIN | ACK, FAR, FAR),
                arguments("a FIN without the ACK flag", true, FIN, 1001, 5001),
                arguments("a segment without flags", true, 0, 1001, 5001),
                arguments("an answer to another SYN", false, SYN | ACK, 4000, 900),
                arguments("a SYN/ACK from the opener", true, SYN | ACK, 1000, 5001),
                arguments("an earlier flow's SYN", true, SYN, 77, 0));
    }

    /** It is put in after each step of a first subflow, a join, a join with an unknown token, and plain TCP. */
    @ParameterizedTest(name = "{0}")
    @MethodSource("strays")
    void changesNothingButAWarning(String name, boolean fromClient, int flags, int seq, int ack) throws Exception {
        Script script = new Script().connect(1).server(1, ACK, DATA_ACK).join(2)
                .handshake(3, Script.join("00"), JOIN_ANSWER, JOIN_ACK).server(3, ACK, DATA_ACK)
                .handshake(4, "", "", "").server(4, ACK, "");
        JsonNode expected = findings(script.inspect());
        for (int port = 1; port <= 4; port++) {
            for (int step = 1; step <= 3; step++) {
                List<byte[]> packets = new ArrayList<>(script.packets);
                int at = 4 * (port - 1) + step;
                packets.add(at, new Script().segment(fromClient, port, flags, seq, ack, "", 0).packets.get(0));
                JsonNode report = Captures.inspect(Captures.pcap(packets));
                assertEquals(expected, findings(report), "as packet " + (at + 1));
                assertEquals("[\"segments skipped because their numbers or flags do not fit their flow: 1, "
                        + "the first in packet " + (at + 1) + "\"]", report.get("warnings").toString());
            }
        }
    }

    @Test
    void aJoinThatMeetsAnEarlierFlowsSocketIsListedOnce() throws Exception {
        JsonNode report = new Script().connect(1).client(2, SYN, JOIN)
                .segment(false, 2, ACK, 4000, 900, DATA_ACK, 0).segment(true, 2, RST, 900, 0, "", 0).join(2).inspect();
        assertEquals(List.of("1", "2"), report.findValuesAsText("srcPort"));
        assertEquals(List.of("multipath"), report.findValuesAsText("cause"));
    }

    @Test
    void aResetOfAcknowledgedDataIsOutOfDate() throws Exception {
        Script script = new Script().connect(1).segment(true, 1, ACK, 1001, 5001, DATA_ACK, 50)
                .segment(false, 1, ACK, 5001, 1051, DATA_ACK, 0).segment(true, 1, RST, 1001, 0, "", 0);
        assertEquals(List.of("active"), script.inspect().findValuesAsText("state"));
        script.segment(true, 1, RST, 1051, 0, "", 0);
        assertEquals(List.of("reset"), script.inspect().findValuesAsText("state"));
    }

    @Test
    void aResetInTheWindowCountsUnlessItIsChallenged() throws Exception {
        Script script = new Script().connect(1).segment(true, 1, RST, 1051, 0, "", 0);
        assertEquals(List.of("reset"), script.inspect().findValuesAsText("state"));
        assertEquals(List.of("active"), script.server(1, ACK, DATA_ACK).inspect().findValuesAsText("state"));
        assertEquals(List.of("active"),
                script.segment(true, 1, RST, FAR, 0, "", 0).inspect().findValuesAsText("state"));
    }

    @Test
    void strayDataIsNotCounted() throws Exception {
        JsonNode report = new Script().connect(1).segment(true, 1, ACK, FAR, 5001, DATA_ACK, 50)
                .segment(true, 1, ACK, FAR + 50, 5001, DATA_ACK, 50).segment(true, 1, ACK, 1001, 5001, DATA_ACK, 7)
                .inspect();
        assertEquals(List.of("7"), report.findValuesAsText("bytesSent"));
    }

    @Test
    void bothEndsShowWhereAFlowIsAfterAGap() throws Exception {
        JsonNode report = new Script().client(1, SYN, OFFER).server(1, SYN | ACK, ACCEPT)
                .segment(false, 1, FIN | ACK, 5001 + FAR, 1201, DATA_ACK, 10)
                .segment(true, 1, FIN | ACK, 1201, 5012 + FAR, DATA_ACK, 0).inspect();
        assertEquals(List.of("closed"), report.findValuesAsText("state"));
        assertEquals(FAR + 10, report.at("/connections/0/subflows/0/bytesReceived").asInt());
        assertEquals(0, report.get("warnings").size());
    }

    @Test
    void numbersWrapRound() throws Exception {
        int first = -20;
        int second = Integer.MAX_VALUE - 20;
        JsonNode report = new Script().segment(true, 1, SYN, first, 0, OFFER, 0)
                .segment(false, 1, SYN | ACK, second, first + 1, ACCEPT, 0)
                .segment(true, 1, ACK, first + 1, second + 1, BOTH_KEYS, 50)
                .segment(false, 1, ACK, second + 1, first + 51, DATA_ACK, 50)
                .segment(false, 1, RST, second + 51, 0, "", 0).inspect();
        assertEquals(List.of("reset"), report.findValuesAsText("state"));
        assertEquals(0, report.get("warnings").size());
    }

    @Test
    void theOpenerMayTakeEitherOfTwoAnswers() throws Exception {
        for (int taken : List.of(5000, FAR)) {
            JsonNode report = new Script().client(1, SYN, OFFER).server(1, SYN | ACK, ACCEPT)
                    .segment(false, 1, SYN | ACK, FAR, 1001, ACCEPT, 0)
                    .segment(true, 1, ACK, 1001, taken + 1, BOTH_KEYS, 0)
                    .segment(false, 1, ACK, taken + 1, 1001, DATA_ACK, 9).join(2).inspect();
            assertEquals(List.of("multipath"), report.findValuesAsText("cause"));
            assertEquals(List.of("9", "0"), report.findValuesAsText("bytesReceived"));
        }
    }

    @Test
    void portsAreUsedAgainThoughTheCaptureLacksTheEnd() throws Exception {
        JsonNode report = new Script().connect(1).segment(true, 1, SYN, 77, 0, "", 0).server(1, ACK, DATA_ACK)
                .segment(false, 1, SYN | ACK, 88, 78, "", 0).segment(true, 1, ACK, 78, 89, "", 0).inspect();
        assertEquals(List.of("noJoinAttempted", "notOffered"), report.findValuesAsText("cause"));
        assertEquals(List.of("active", "active"), report.findValuesAsText("state"));
    }

    @Test
    void eachAttemptWithANumberOfItsOwnIsListed() throws Exception {
        Script script = new Script().connect(1);
        Stream.of(10, 20, 20, 30).forEach(seq -> script.segment(true, 2, SYN, seq, 0, JOIN, 0));
        assertEquals(List.of("4", "5", "7"), script.inspect().get("refusedJoins").findValuesAsText("packet"));
    }

    /** Without what depends on the packets' places in the file. */
    private static JsonNode findings(JsonNode report) {
        ObjectNode copy = report.deepCopy();
        copy.remove(List.of("packets", "tcpSegments", "warnings"));
        copy.findParents("packet").forEach(entry -> ((ObjectNode) entry).remove(List.of("packet", "time")));
        return copy;
    }
}
