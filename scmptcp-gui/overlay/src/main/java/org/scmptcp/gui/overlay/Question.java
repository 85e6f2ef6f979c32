package org.scmptcp.gui.overlay;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import org.scmptcp.api.Query;

/** What a browser wants to see. Every field of its message is optional. */
final class Question {
    static final int MAX_TEXT_LENGTH = 200;

    private final Query filters;
    private final Optional<String> chosenId;
    private final int page;

    /** Throws IllegalArgumentException, naming the field, if the message is malformed. */
    Question(JsonNode message) {
        filters = Query.builder().search(text(message, "search")).switchId(text(message, "switch"))
                .link(text(message, "link")).build();
        chosenId = text(message, "chosen");

        JsonNode number = message.path("page");
        require(number.isMissingNode() || number.isInt() && number.asInt() >= 0, "page", "a whole number from 0");
        page = number.asInt();
    }

    Query filters() {
        return filters;
    }

    Optional<String> chosenId() {
        return chosenId;
    }

    int page() {
        return page;
    }

    private static Optional<String> text(JsonNode message, String field) {
        JsonNode value = message.path(field);
        require(value.isMissingNode() || value.isTextual() && value.asText().length() <= MAX_TEXT_LENGTH, field,
                "text of at most " + MAX_TEXT_LENGTH + " characters");
        return Optional.of(value.asText()).filter(text -> !text.isBlank());
    }

    private static void require(boolean valid, String field, String expected) {
        if (!valid) {
            throw new IllegalArgumentException(field + ": expected " + expected);
        }
    }
}
