package org.scmptcp.app.json;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializerBase;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Range;
import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.onlab.packet.MacAddress;
import org.onlab.packet.VlanId;
import org.onosproject.net.DeviceId;
import org.onosproject.net.HostId;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;

/** The single values of the {@link StrictJson} that operators write, each with the words for a bad one. */
final class Scalars extends SimpleModule {
    private static final int MAX_LENGTH = 128;
    private static final int DATE_LENGTH = "2027-01-01".length();
    private static final Range<Integer> YEARS = Range.closed(1971, 9998);
    private static final Pattern BARE_OFFSET = Pattern.compile("([+-]\\d\\d)(\\d\\d)$");
    private static final Pattern SWITCH = Pattern.compile("\\p{Alpha}[\\p{Alnum}+.-]*:[!-~]+");
    private static final Pattern PORT = Pattern.compile("(.+)/(\\d{1,10})");
    /** ONOS writes None for a host without a VLAN. */
    private static final Pattern HOST = Pattern.compile("((?:\\p{XDigit}{2}:){5}\\p{XDigit}{2})(?:/None|/(\\d{1,4}))?");

    /** A day's contacts name the same few things again and again, so each is kept once. */
    private final Interner<Object> names = Interners.newWeakInterner();

    Scalars() {
        reads(Boolean.class, JsonToken::isBoolean, "true or false", Boolean::valueOf);
        reads(Double.class, JsonToken::isNumeric, "a number, without quotes", Double::valueOf);
        reads(Long.class, JsonToken::isNumeric, "a number, without quotes", Scalars::whole);
        reads(Term.class, token -> token.isNumeric() || token == JsonToken.VALUE_STRING, "a string or a number",
                Term::new);
        reads(Instant.class, JsonToken.VALUE_STRING::equals, "a time such as \"2027-01-01T00:00:00Z\"", Scalars::time);
        addSerializer(Instant.class, ToStringSerializer.instance);
        name(String.class, text -> text);
        name(Address.class, Scalars::address);
        name(DeviceId.class, Scalars::switchId);
        name(Port.class, Scalars::port);
        name(HostId.class, Scalars::host);
    }

    private <T> void name(Class<T> type, Function<String, T> parser) {
        reads(type, JsonToken.VALUE_STRING::equals, "a string", text -> type.cast(names.intern(parser.apply(text))));
        addSerializer(type, new ToStringSerializerBase(type) {
            @Override
            public String valueToString(Object value) {
                return value instanceof HostId ? value.toString().replace("/None", "") : value.toString();
            }
        });
    }

    private <T> void reads(Class<T> type, Predicate<JsonToken> isRightKind, String kind, Function<String, T> parser) {
        addDeserializer(type, new JsonDeserializer<T>() {
            @Override
            public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
                checkArgument(isRightKind.test(in.currentToken()), "it must be %s", kind);
                checkArgument(in.getTextLength() <= MAX_LENGTH, "it is longer than %s characters", MAX_LENGTH);
                checkArgument(!in.getText().isBlank(), "it is empty");
                return parser.apply(in.getText());
            }
        });
    }

    private static Long whole(String text) {
        try {
            return new BigDecimal(text).longValueExact();
        } catch (ArithmeticException | NumberFormatException e) {
            throw new IllegalArgumentException(text + " is not a whole number of at most 18 digits", e);
        }
    }

    private static Instant time(String given) {
        // RFC 3339 allows a space for the T, and Python and SQL write one. The offsets of strftime have no colon.
        String text = given.indexOf(' ') == DATE_LENGTH ? given.replaceFirst(" ", "T") : given;
        text = BARE_OFFSET.matcher(text).replaceFirst("$1:$2");
        TemporalAccessor parsed;
        try {
            parsed = DateTimeFormatter.ISO_DATE_TIME.parseBest(text, OffsetDateTime::from, LocalDateTime::from);
        } catch (DateTimeParseException e) {
            throw bad(given, "is not a time such as 2027-01-01T00:00:00Z or 2027-01-01T01:00:00.250+01:00");
        }
        if (parsed instanceof LocalDateTime) {
            throw bad(given, "has no zone; add Z or an offset such as +01:00");
        }
        OffsetDateTime time = (OffsetDateTime) parsed;
        if (!YEARS.contains(time.getYear()) || !YEARS.contains(time.withOffsetSameInstant(ZoneOffset.UTC).getYear())) {
            throw bad(given, "is not in the years " + YEARS.lowerEndpoint() + " to " + YEARS.upperEndpoint());
        }
        return time.toInstant();
    }

    private static Address address(String text) {
        if (!InetAddresses.isInetAddress(text)) {
            throw bad(text, "is not an IP address");
        }
        return Address.parse(text);
    }

    private static DeviceId switchId(String text) {
        try {
            checkArgument(SWITCH.matcher(text).matches());
            return DeviceId.deviceId(text);
        } catch (IllegalArgumentException e) {
            throw bad(text, "is not a switch's id such as of:0000000000000001");
        }
    }

    private static Port port(String text) {
        Matcher parts = PORT.matcher(text);
        if (!parts.matches()) {
            throw bad(text, "is not a port such as of:0000000000000001/2");
        }
        return Port.of(switchId(parts.group(1)).toString(), Long.parseLong(parts.group(2)));
    }

    private static HostId host(String text) {
        Matcher parts = HOST.matcher(text);
        if (!parts.matches() || parts.group(2) != null && Integer.parseInt(parts.group(2)) > VlanId.MAX_VLAN) {
            throw bad(text,
                    "is not a MAC address such as 02:00:00:00:01:01, or one with a VLAN such as 02:00:00:00:01:01/100");
        }
        return HostId.hostId(MacAddress.valueOf(parts.group(1)),
                parts.group(2) == null ? VlanId.NONE : VlanId.vlanId(Short.parseShort(parts.group(2))));
    }

    private static IllegalArgumentException bad(String text, String cause) {
        return new IllegalArgumentException(StrictJson.quote(text) + " " + cause);
    }
}
