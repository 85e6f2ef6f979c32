package org.scmptcp.gui.overlay;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.onosproject.net.DeviceId;

/** What a browser wants to see. Every field of its message is optional. */
final class Question {
    static final int MAX_TEXT_LENGTH = 200;

    private final List<String> words;
    private final List<String> via = new ArrayList<>();
    private final String chosenId;
    private final int page;

    /** Throws IllegalArgumentException, naming the field, if the message is malformed. */
    Question(JsonNode message) {
        words = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings()
                .splitToList(text("search", message.path("search")).toLowerCase(Locale.ROOT));
        chosenId = text("chosen", message.path("chosen"));

        JsonNode switches = message.path("via");
        require(switches.isMissingNode() || switches.isArray() && switches.size() <= 2, "via", "up to two switches");
        switches.forEach(id -> via.add(text("via", id)));

        JsonNode number = message.path("page");
        require(number.isMissingNode() || number.isInt() && number.asInt() >= 0, "page", "a whole number from 0");
        page = number.asInt();
    }

    /** In lower case. A connection must hold them all. */
    List<String> words() {
        return words;
    }

    /** Whether a path crosses the switch or the link that was asked for, in either direction. True if none was. */
    boolean admits(List<DeviceId> path) {
        if (via.isEmpty()) {
            return true;
        }
        int first = place(path, via.get(0));
        int last = place(path, via.get(via.size() - 1));
        return first >= 0 && last >= 0 && Math.abs(first - last) <= 1;
    }

    /** Empty if no connection is chosen. */
    String chosenId() {
        return chosenId;
    }

    int page() {
        return page;
    }

    private static int place(List<DeviceId> path, String id) {
        for (int i = 0; i < path.size(); i++) {
            if (path.get(i).toString().equals(id)) {
                return i;
            }
        }
        return -1;
    }

    private static String text(String field, JsonNode value) {
        require(value.isMissingNode() || value.isTextual() && value.asText().length() <= MAX_TEXT_LENGTH, field,
                "text of at most " + MAX_TEXT_LENGTH + " characters");
        return value.asText();
    }

    private static void require(boolean valid, String field, String expected) {
        if (!valid) {
            throw new IllegalArgumentException(field + ": expected " + expected);
        }
    }
}
