package org.scmptcp.app.audit;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Ascii;
import java.io.IOException;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.scmptcp.api.AuditEntry;
import org.scmptcp.api.AuditJson;
import org.scmptcp.api.Caller;
import org.scmptcp.api.Json;

/** An entry as it is stored and passed between nodes: one line of its usual JSON, with its place in the trail. */
final class AuditLine {
    static final Comparator<AuditLine> ORDER =
            Comparator.<AuditLine>comparingLong(line -> line.order).thenComparing(line -> line.text);
    static final int MAX_TEXT_LENGTH = 1000;

    private static final ObjectMapper MAPPER = new ObjectMapper();
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]");

    /** The entry's time, unless that is not above the order of all that its node knew, as when a clock goes back. */
    final long order;
    final AuditEntry entry;
    final String text;

    AuditLine(long order, AuditEntry entry) {
        this.order = order;
        this.entry = entry;
        text = AuditJson.entry(entry).put("order", order).toString();
    }

    /** Text from outside, cut short, and fit for a log's line and a terminal. */
    static String plain(String text) {
        return CONTROL.matcher(Ascii.truncate(text, MAX_TEXT_LENGTH, "...")).replaceAll("?");
    }

    /** Empty if the text is no entry. Fields that it does not know are dropped. */
    static Optional<AuditLine> parse(String text) {
        try {
            JsonNode json = MAPPER.readTree(text);
            checkArgument(json != null);
            return Optional.of(new AuditLine(time(json, "order"), AuditEntry.builder()
                    .timeMs(time(json, "timeMs"))
                    .kind(constant(required(json, "kind"), AuditEntry.Kind.values()))
                    .node(required(json, "node"))
                    .user(optional(json, "user"))
                    .frontEnd(optional(json, "frontEnd").map(word -> constant(word, Caller.FrontEnd.values())))
                    .name(required(json, "name"))
                    .detail(required(json, "detail"))
                    .failure(optional(json, "failure")).build()));
        } catch (IOException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** The bound leaves room to count on. */
    private static long time(JsonNode json, String key) {
        JsonNode value = json.path(key);
        checkArgument(value.canConvertToLong() && value.asLong() >= 0 && value.asLong() < Long.MAX_VALUE / 2);
        return value.asLong();
    }

    private static Optional<String> optional(JsonNode json, String key) {
        return Optional.ofNullable(json.path(key).textValue()).map(AuditLine::plain);
    }

    private static String required(JsonNode json, String key) {
        return optional(json, key).orElseThrow(IllegalArgumentException::new);
    }

    private static <E extends Enum<E>> E constant(String word, E[] all) {
        return Stream.of(all).filter(each -> Json.name(each).equals(word)).findAny()
                .orElseThrow(IllegalArgumentException::new);
    }
}
