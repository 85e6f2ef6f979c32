package org.scmptcp.app.json;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.MinimalPrettyPrinter;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.settings.Setting;

/**
 * Binds the JSON that operators write to classes whose fields are its keys. Null is the same as no value. An unknown
 * or repeated key is refused, as is a value of the wrong kind.
 *
 * <p>A refusal is a {@link ScmptcpException} whose field is the place, such as {@code contacts[3].from}. A class checks
 * its own fields with {@link #required} and {@link #within}, and {@link #each} adds the place of the entry.
 */
public final class StrictJson {
    /** The place of an entry as a whole, for a refusal from within it. */
    public static final String ITSELF = "";

    private static final int MAX_QUOTED = 60;
    private static final int MAX_CAUSE_LENGTH = 200;
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .visibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .serializationInclusion(JsonInclude.Include.NON_NULL)
            .addModule(new Scalars().addAbstractTypeMapping(List.class, BoundedList.class))
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION).disable(JsonParser.Feature.AUTO_CLOSE_SOURCE)
            // What could not be written whole must not look whole.
            .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET, JsonGenerator.Feature.AUTO_CLOSE_JSON_CONTENT).build();

    private StrictJson() {
    }

    /**
     * Reads one value, which must be all that the stream holds.
     *
     * @param whole the field of a refusal that concerns no single place
     * @param ifTooLong what to do about a text that is over the limit
     */
    public static <T> T read(InputStream stream, Class<T> type, String whole, long maxBytes, String ifTooLong) {
        CountingInputStream counted = new CountingInputStream(ByteStreams.limit(stream, maxBytes + 1));
        try (JsonParser parser = MAPPER.getFactory().createParser(counted)) {
            T value = bind(parser, type);
            if (counted.getCount() <= maxBytes) {
                return value;
            }
        } catch (ScmptcpException e) {
            // Beyond the limit the text was cut off, which explains any other fault.
            if (counted.getCount() <= maxBytes) {
                throw e.field().equals(ITSELF) ? refusal(whole, e.getMessage()) : e;
            }
        } catch (IOException e) {
            throw refusal(whole, "it could not be read to its end: " + printable(e.getMessage()));
        }
        throw refusal(whole, "it is longer than " + maxBytes + " bytes; " + ifTooLong);
    }

    /** Each entry of a list gets a line. */
    public static void write(Object value, OutputStream out) throws IOException {
        MAPPER.writer(new EntryPerLine()).writeValue(out, value);
        out.write('\n');
    }

    public static <T> T required(String key, T value) {
        if (value == null) {
            throw refusal(key, "it is missing");
        }
        return value;
    }

    public static <N extends Number> N within(String key, N value, double min, double max) {
        double number = required(key, value).doubleValue();
        if (number < min || number > max) {
            throw refusal(key, plain(number) + " is not from " + plain(min) + " to " + plain(max));
        }
        return value;
    }

    /** Converts a list's entries. */
    public static <E, T> List<T> each(String key, List<E> entries, int limit, Function<E, T> conversion) {
        if (required(key, entries).size() > limit) {
            throw refusal(key, "there are more than the limit of " + limit);
        }
        List<T> converted = new ArrayList<>();
        for (E entry : entries) {
            try {
                converted.add(conversion.apply(required(ITSELF, entry)));
            } catch (ScmptcpException e) {
                throw refusal(join(key + "[" + converted.size() + "]", e.field()), e.getMessage());
            }
        }
        return converted;
    }

    public static ScmptcpException refusal(String place, String cause) {
        return new ScmptcpException.BadInput(place, cause);
    }

    public static String quote(String text) {
        return Setting.quote(Ascii.truncate(text, MAX_QUOTED, "..."));
    }

    private static <T> T bind(JsonParser parser, Class<T> type) throws IOException {
        try {
            T value = MAPPER.readValue(parser, type);
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "something follows the end");
            }
            return required(ITSELF, value);
        } catch (JsonProcessingException e) {
            throw explain(e, parser);
        }
    }

    /** Jackson's own words would describe the parser and our classes, and not the operator's text. */
    private static ScmptcpException explain(JsonProcessingException fault, JsonParser parser) {
        List<JsonMappingException.Reference> path =
                fault instanceof JsonMappingException ? ((JsonMappingException) fault).getPath() : List.of();
        Throwable cause = fault.getCause() instanceof JsonParseException ? fault.getCause() : fault;
        if (cause instanceof UnrecognizedPropertyException) {
            UnrecognizedPropertyException unknown = (UnrecognizedPropertyException) cause;
            return refusal(place(path.subList(0, path.size() - 1)), "there is no key "
                    + quote(unknown.getPropertyName()) + "; the keys are " + unknown.getKnownPropertyIds().stream()
                            .map(Object::toString).sorted().collect(joining(", ")));
        } else if (cause instanceof MismatchedInputException) {
            boolean list = ((MismatchedInputException) cause).getTargetType() == BoundedList.class;
            return refusal(place(path), list ? "it must be a list" : "it must be a JSON object");
        } else if (cause instanceof JsonMappingException) {
            return refusal(place(path), printable(fault.getOriginalMessage()));
        }
        String text = ((JsonProcessingException) cause).getOriginalMessage();
        if (text.startsWith("Duplicate field")) {
            String key = printable(parser.getParsingContext().getCurrentName());
            return refusal(join(place(path), key), "it is given twice");
        }
        JsonLocation at = parser.getCurrentLocation();
        return refusal(ITSELF, "bad JSON at line " + at.getLineNr() + ", column " + at.getColumnNr() + ": "
                + printable(text.split(" \\((start marker|for \\w+ starting|not recognized)|: enable ", 2)[0]));
    }

    private static String place(List<JsonMappingException.Reference> path) {
        String place = ITSELF;
        for (JsonMappingException.Reference step : path) {
            place = step.getIndex() >= 0 ? place + "[" + step.getIndex() + "]" : join(place, step.getFieldName());
        }
        return place;
    }

    private static String join(String outer, String inner) {
        return outer.isEmpty() || inner.isEmpty() ? outer + inner : outer + "." + inner;
    }

    private static String printable(String text) {
        return CharMatcher.inRange(' ', '~').negate()
                .replaceFrom(Ascii.truncate(String.valueOf(text), MAX_CAUSE_LENGTH, "..."), '?');
    }

    private static String plain(double number) {
        return number == (long) number ? Long.toString((long) number) : Double.toString(number);
    }

    /** No list may be longer than a plan's contacts, so that a text of empty entries cannot fill the heap. */
    private static final class BoundedList<E> extends ArrayList<E> {
        @Override
        public boolean add(E entry) {
            checkArgument(size() < ContactPlan.MAX_CONTACTS, "there are more than the limit of %s", size());
            return super.add(entry);
        }
    }

    private static final class EntryPerLine extends MinimalPrettyPrinter {
        @Override
        public void beforeArrayValues(JsonGenerator json) throws IOException {
            json.writeRaw('\n');
        }

        @Override
        public void writeArrayValueSeparator(JsonGenerator json) throws IOException {
            json.writeRaw(",\n");
        }
    }
}
