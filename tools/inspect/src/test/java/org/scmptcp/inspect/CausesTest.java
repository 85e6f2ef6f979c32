package org.scmptcp.inspect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;
import static org.scmptcp.inspect.Script.ACCEPT;
import static org.scmptcp.inspect.Script.ACK;
import static org.scmptcp.inspect.Script.BOTH_KEYS;
import static org.scmptcp.inspect.Script.DATA_ACK;
import static org.scmptcp.inspect.Script.JOIN;
import static org.scmptcp.inspect.Script.JOIN_ACK;
import static org.scmptcp.inspect.Script.JOIN_ANSWER;
import static org.scmptcp.inspect.Script.OFFER;
import static org.scmptcp.inspect.Script.RST;
import static org.scmptcp.inspect.Script.SERVER_KEY;
import static org.scmptcp.inspect.Script.SYN;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each way in which a connection fails to be multipath gets its own answer, and no other. */
class CausesTest {
    private static final String PROHIBITED = "1e048003";
    private static final String ADD_ADDR = "1e103001 0a000009 0000000000000000";
    private static final String DENYING = "1e0c0121" + SERVER_KEY;
    /** The worked example of docs/protocol.md. */
    private static final String COMMAND = "1e10f19100000001 3805cc0d721a4731";

    /** Each has the causes of its connections, refused joins, fallbacks and other flows. */
    static Stream<Arguments> stories() {
        return Stream.concat(joins(), Stream.of(
                arguments("[noJoinAttempted][][][]", connected().close(1)),
                arguments("[addressUnused][][][]", connected().server(1, ACK, ADD_ADDR)),
                arguments("[joinsDenied][][][]", new Script().handshake(1, OFFER, DENYING, BOTH_KEYS)),
                arguments("[addressUnused][][][]",
                        new Script().handshake(1, OFFER, DENYING, BOTH_KEYS).server(1, ACK, ADD_ADDR)),
                arguments("[limitOfOne][][][]", new Script().handshake(1, OFFER + "1e05f00101", ACCEPT, BOTH_KEYS)),
                arguments("[commandIgnored][][][]", new Script().handshake(1, OFFER, ACCEPT + "1e04f0b1", BOTH_KEYS)),
                arguments("[commandIgnored][][][]", connected().server(1, ACK, COMMAND)),
                arguments("[handshakeIncomplete][][][]", new Script().client(1, SYN, OFFER)),
                arguments("[][][synAckWithoutOption][]", new Script().handshake(1, OFFER, "", "")),
                arguments("[][][ackWithoutOption][]", new Script().handshake(1, OFFER, ACCEPT, "")),
                arguments("[][][answerNotCaptured][]", new Script().client(1, SYN, OFFER).client(1, ACK, "")),
                arguments("[][][synRepeatedWithoutOption][]",
                        new Script().client(1, SYN, OFFER).handshake(1, "", "", "")),
                arguments("[][][optionStripped][]",
                        new Script().client(1, SYN, OFFER).server(1, SYN | ACK, ACCEPT).server(1, SYN | ACK, "")),
                arguments("[][][malformedOption][]", new Script().handshake(1, "1e0501010f", "", "")),
                arguments("[][][malformedOption][]", new Script().handshake(1, OFFER, OFFER, "")),
                arguments("[][][unknownVersion][]", new Script().handshake(1, "1e040201", "", "")),
                arguments("[fellBack][][malformedOption][]", new Script().handshake(1, OFFER, ACCEPT, ACCEPT)),
                arguments("[fellBack][][dataWithoutOption][]", connected().segment(false, 1, ACK, 5001, 1001, "", 9)),
                arguments("[noJoinAttempted][][][]",
                        connected().server(1, ACK, DATA_ACK).segment(false, 1, ACK, 5001, 1001, "", 9)),
                arguments("[fellBack][][checksumFailed][]", connected().server(1, ACK, "1e0c6000 0000000000000001")),
                arguments("[fellBack][][infiniteMapping][]",
                        connected().client(1, ACK, "1e122005 00000001 00000001 00000001 0000")),
                arguments("[][][][notOffered]", new Script().handshake(1, "", "", "")),
                arguments("[][][][noOptionSeen]", new Script().client(1, ACK, "")),
                arguments("[][][][connectionReset]", new Script().client(1, SYN, OFFER).server(1, RST | ACK, "")),
                arguments("[noJoinAttempted, noJoinAttempted][][][]", connected().close(1).connect(1)),
                arguments("[noJoinAttempted][][][notOffered]", connected().segment(true, 1, SYN, 77, 0, "", 0))));
    }

    private static Stream<Arguments> joins() {
        return Stream.of(
                arguments("[multipath][][][]", connected().join(2)),
                arguments("[multipath][][][]", connected().close(1).join(2)),
                arguments("[multipath][][][]", connected().join(2).server(2, RST, PROHIBITED)),
                arguments("[multipath][][][]", connected().client(2, SYN, JOIN)
                        .segment(false, 2, RST | ACK, 0, 424_242, "", 0).join(2)),
                arguments("[handshakeIncomplete][][][]", new Script().client(1, SYN, OFFER).server(1, SYN | ACK, ACCEPT)
                        .client(2, SYN, JOIN).server(2, SYN | ACK, JOIN_ANSWER)),
                arguments("[multipath][][][]", new Script().server(1, SYN | ACK, ACCEPT).join(2)),
                arguments("[multipath][unanswered][][]", connected().client(3, SYN, JOIN).join(2)),
                arguments("[joinsRefused][resetByPeer][][]", connected().client(2, SYN, JOIN).server(2, RST | ACK, "")),
                arguments("[joinsRefused][resetByPeer][][]",
                        connected().handshake(2, JOIN, JOIN_ANSWER, JOIN_ACK).server(2, RST, PROHIBITED)),
                arguments("[joinsRefused][resetByOpener][][]",
                        connected().client(2, SYN, JOIN).server(2, SYN | ACK, JOIN_ANSWER).client(2, RST, "")),
                arguments("[joinsRefused][toldToClose][][]",
                        connected().handshake(2, JOIN + "1e05f00205", JOIN_ANSWER + "1e04f012", JOIN_ACK)),
                arguments("[joinsRefused][unanswered][][]", connected().client(2, SYN, JOIN).client(2, SYN, JOIN)),
                arguments("[joinsRefused][joinOptionMissing][][]",
                        connected().client(2, SYN, JOIN).server(2, SYN | ACK, "").client(2, RST, "")),
                arguments("[noJoinAttempted][unknownToken][][]",
                        connected().client(2, SYN, Script.join("00")).server(2, RST | ACK, "")));
    }

    private static Script connected() {
        return new Script().connect(1);
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("stories")
    void namesTheCause(String causes, Script script) throws Exception {
        JsonNode report = script.inspect();
        assertEquals(causes, Stream.of("connections", "refusedJoins", "fallbacks", "otherFlows")
                .map(list -> report.get(list).findValuesAsText("cause").toString()).reduce("", String::concat));
    }

    @Test
    void tellsAStrippedCopyOfASynFromARepeatedOne() throws Exception {
        Captures.Ng file = new Captures.Ng().section(ByteOrder.BIG_ENDIAN).addInterface(Captures.RAW, 6);
        new Script().client(1, SYN, OFFER).handshake(1, "", "", "").packets.forEach(file::simple);
        assertEquals("optionStripped", Captures.inspect(file.bytes()).at("/fallbacks/0/cause").asText());
    }

    @Test
    void tiesARefusedJoinToItsConnectionAndGivesThePeersReason() throws Exception {
        JsonNode report = new Script().client(9, SYN, "").connect(1).client(2, SYN, JOIN)
                .server(2, RST | ACK, PROHIBITED).inspect();
        assertEquals(2, report.at("/refusedJoins/0/connection").asInt());
        assertEquals(Script.token(SERVER_KEY), report.at("/refusedJoins/0/token").asText());
        assertEquals("administratively prohibited", report.at("/refusedJoins/0/resetReason").asText());
        assertEquals(List.of("1"), report.get("connections").findValuesAsText("srcPort"));
    }

    @Test
    void hasNoServerTokenWithoutAnAnswer() throws Exception {
        assertTrue(new Script().client(1, SYN, OFFER).inspect().at("/connections/0/serverToken").isNull());
    }

    @Test
    void marksBackups() throws Exception {
        JsonNode report = connected().handshake(2, JOIN.replace("1e0c10", "1e0c11"), JOIN_ANSWER, JOIN_ACK)
                .join(3).join(4).client(4, ACK, "1e0351").inspect();
        assertEquals(List.of("false", "true", "false", "true"), report.findValuesAsText("backup"));
    }

    @Test
    void listsEachOfOurOptionsOnceAndChecksTheTags() throws Exception {
        JsonNode options = new Script().client(1, SYN, OFFER + "1e05f00105")
                .server(1, SYN | ACK, ACCEPT).server(1, SYN | ACK, ACCEPT + "1e04f0b1")
                .handshake(1, OFFER + "1e05f00105", ACCEPT + "1e04f0b1", BOTH_KEYS)
                .server(1, ACK, COMMAND).server(1, ACK, COMMAND).client(1, ACK, COMMAND)
                .server(7, ACK, "1e10f112 83040009 0000000000000000")
                .client(2, SYN, JOIN + "1e04f012").inspect().get("options");
        assertEquals(List.of(
                "Path info: this is path 1, and the subflow limit is 5.",
                "Path control: open 3 more like path 1.",
                "Command 1: open 1 more like path 1.",
                "Command 1, with a wrong tag: open 1 more like path 1.",
                "Relayed command 9, for address id 4, for backups: close path 2.",
                "Path control, for the receiver to relay: close path 2."), options.findValuesAsText("explanation"));
        assertEquals(List.of("true", "false", "null"), options.findValuesAsText("authentic"));
    }
}
