package org.scmptcp.rest;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import com.google.common.io.Resources;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The OpenAPI document. Requests are checked against it, so a route or parameter that it lacks does not work. */
final class Contract {
    private static final byte[] BYTES;
    private static final JsonNode DOCUMENT;
    private static final Map<String, JsonNode> OPERATIONS = new HashMap<>();

    static {
        try {
            BYTES = Resources.toByteArray(Resources.getResource(Contract.class, "scmptcp-openapi.json"));
            DOCUMENT = new ObjectMapper().readTree(BYTES);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        DOCUMENT.get("paths").forEach(path ->
                path.forEach(operation -> OPERATIONS.put(operation.get("operationId").asText(), operation)));
    }

    private Contract() {
    }

    static InputStream open() {
        return new ByteArrayInputStream(BYTES);
    }

    static String basePath() {
        return DOCUMENT.get("basePath").asText();
    }

    static List<String> paths() {
        return ImmutableList.copyOf(DOCUMENT.get("paths").fieldNames());
    }

    /** The names of an operation's query parameters. Its id is the name of the method that implements it. */
    static List<String> queryKeys(String operationId) {
        return names(parameters(operationId, "query"));
    }

    static List<String> requiredQueryKeys(String operationId) {
        return names(parameters(operationId, "query").filter(parameter -> parameter.path("required").asBoolean()));
    }

    private static Stream<JsonNode> parameters(String operationId, String place) {
        return Streams.stream(OPERATIONS.get(operationId).path("parameters"))
                .map(each -> each.has("$ref") ? DOCUMENT.at(each.get("$ref").asText().substring(1)) : each)
                .filter(parameter -> parameter.get("in").asText().equals(place));
    }

    private static List<String> names(Stream<JsonNode> parameters) {
        return parameters.map(parameter -> parameter.get("name").asText()).collect(toList());
    }
}
