package org.scmptcp.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class BodyTest {
    private static final List<String> KEYS = List.of("count", "path", "backup");

    private static Body read(byte[] bytes) {
        return Body.read(new ByteArrayInputStream(bytes), KEYS);
    }

    private static Body read(String text) {
        return read(text.getBytes(UTF_8));
    }

    @Test
    void readsValuesAndTakesNullOrNothingAsAbsent() {
        Body body = read("{\"count\": 3, \"path\": [\"a\", \"b\"], \"backup\": null}");

        assertEquals(Optional.of(3), body.integer("count"));
        assertEquals(List.of("a", "b"), body.texts("path"));
        assertEquals(Optional.empty(), body.truth("backup"));
        for (String empty : List.of("", " \n", "{}")) {
            assertEquals(Map.of(), read(empty).asTexts());
            assertEquals(List.of(), read(empty).texts("path"));
        }
    }

    @Test
    void namesThePlaceOfAMistakeAndNotTheParser() {
        for (String text : List.of("{\n\n  \"path\": [}", "{\n\n  \"path\": [", "{\n\n\"count\": NaN}", "\n\n7")) {
            String message = assertThrows(HttpError.class, () -> read(text)).getMessage();

            assertTrue(message.startsWith("bad JSON at line 3, column "), message);
            assertFalse(message.contains("Source") || message.contains("Feature"), message);
        }
    }

    @Test
    void nestingMayReachTheLimit() {
        Function<Integer, String> nested = depth -> "{\"path\":" + "[".repeat(depth - 1) + "]".repeat(depth - 1) + "}";

        assertEquals(Optional.empty(), read(nested.apply(Body.MAX_DEPTH)).integer("count"));
        assertEquals(Body.FIELD, assertThrows(HttpError.class, () -> read(nested.apply(Body.MAX_DEPTH + 1))).field);
    }

    @Test
    void aDamagedBodyIsReadOrRefusedWithAPrintableCause() {
        byte[] good = "{\"count\": 1234, \"path\": [\"a\\u0041\", \"b\"], \"backup\": true}".getBytes(UTF_8);
        byte[] marks = "{}[]\",:\\e.0 \n\033".getBytes(UTF_8);
        Random random = new Random(1);
        Set<String> fields = new TreeSet<>();
        for (int round = 0; round < 5_000; round++) {
            byte[] bytes = Arrays.copyOf(good, good.length - (round % 4 == 0 ? random.nextInt(good.length) : 0));
            for (int left = random.nextInt(3); left > 0; left--) {
                bytes[random.nextInt(bytes.length)] =
                        random.nextBoolean() ? marks[random.nextInt(marks.length)] : (byte) random.nextInt();
            }
            try {
                Body body = read(bytes);
                body.integer("count");
                body.texts("path");
                body.truth("backup");
            } catch (HttpError error) {
                assertEquals(HttpError.Kind.BAD_INPUT, error.kind);
                assertTrue((error.field + error.getMessage()).matches("[ -~]+"), error.getMessage());
                fields.add(error.field);
            }
        }
        assertTrue(fields.containsAll(List.of(Body.FIELD, "count")), fields.toString());
    }
}
