package org.scmptcp.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** A request's JSON object, read strictly. An empty body is an empty object, and null is the same as no value. */
final class Body {
    static final String FIELD = "body";
    static final int MAX_BYTES = 65_536;
    static final int MAX_DEPTH = 8;

    private static final int MAX_CAUSE_LENGTH = 200;
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private final JsonNode object;

    private Body(JsonNode object) {
        this.object = object;
    }

    static Body read(InputStream stream, Collection<String> keys) {
        String text = decode(stream);
        try (JsonParser parser = MAPPER.getFactory().createParser(text)) {
            check(parser, keys);
            return new Body(MAPPER.readTree(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Optional<Integer> integer(String key) {
        return value(key, JsonNode::isInt, "a whole number within 32 bits").map(JsonNode::intValue);
    }

    Optional<Boolean> truth(String key) {
        return value(key, JsonNode::isBoolean, "true or false").map(JsonNode::booleanValue);
    }

    Optional<String> text(String key) {
        return value(key, JsonNode::isTextual, "a string").map(JsonNode::textValue);
    }

    List<String> texts(String key) {
        return value(key, node -> node.isArray() && Streams.stream(node).allMatch(JsonNode::isTextual),
                "an array of strings").stream().flatMap(Streams::stream).map(JsonNode::textValue).collect(toList());
    }

    /** Every member as text, or null. */
    Map<String, String> asTexts() {
        Map<String, String> texts = new LinkedHashMap<>();
        object.fieldNames().forEachRemaining(key -> texts.put(key,
                value(key, node -> node.isTextual() || node.isNumber(), "a string, a number or null")
                        .map(JsonNode::asText).orElse(null)));
        return texts;
    }

    private Optional<JsonNode> value(String key, Predicate<JsonNode> fits, String type) {
        Optional<JsonNode> value = Optional.ofNullable(object.get(key)).filter(node -> !node.isNull());
        if (value.isPresent() && !fits.test(value.get())) {
            throw HttpError.badInput(
                    key, key + " must be " + type + ", not " + ClientText.quote(value.get().toString()));
        }
        return value;
    }

    private static String decode(InputStream stream) {
        try {
            byte[] bytes = stream.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw HttpError.Kind.TOO_LARGE.of(FIELD, "the body is longer than " + MAX_BYTES + " bytes");
            }
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw HttpError.badInput(FIELD, "the body is not UTF-8");
        } catch (IOException e) {
            throw HttpError.badInput(FIELD, "the body did not arrive whole");
        }
    }

    /** Goes through the tokens before a tree is built, for which Jackson would recurse without a limit. */
    private static void check(JsonParser parser, Collection<String> keys) throws IOException {
        List<String> found = new ArrayList<>();
        try {
            if (parser.nextToken() != null && !parser.isExpectedStartObjectToken()) {
                throw at(parser.getTokenLocation(), "the body must be an object");
            }
            for (int depth = parser.hasCurrentToken() ? 1 : 0; depth > 0;) {
                JsonToken token = parser.nextToken();
                parser.finishToken();
                depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
                if (depth > MAX_DEPTH) {
                    throw at(parser.getTokenLocation(), "it is nested more than " + MAX_DEPTH + " deep");
                }
                if (token == JsonToken.FIELD_NAME && depth == 1) {
                    found.add(parser.getCurrentName());
                }
            }
            if (parser.nextToken() != null) {
                throw at(parser.getTokenLocation(), "something follows the object");
            }
        } catch (JsonProcessingException e) {
            // What is cut off would describe the parser, not the body.
            String cause = e.getOriginalMessage().split(" \\((start marker|for \\w+ starting)|: enable ", 2)[0];
            throw at(parser.getCurrentLocation(), ClientText.printable(cause, MAX_CAUSE_LENGTH));
        }
        Set<String> seen = new TreeSet<>();
        for (String key : found) {
            ClientText.requireKnown("key", key, keys);
            if (!seen.add(key)) {
                throw HttpError.badInput(key, "the key " + ClientText.quote(key) + " is given twice");
            }
        }
    }

    private static HttpError at(JsonLocation place, String cause) {
        return HttpError.badInput(
                FIELD, "bad JSON at line " + place.getLineNr() + ", column " + place.getColumnNr() + ": " + cause);
    }
}
