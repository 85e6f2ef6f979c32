package org.scmptcp.api;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toUnmodifiableSet;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Longs;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.onlab.packet.IpAddress;
import org.onlab.packet.IpPrefix;

/** Reads named texts from outside. Each error names its field. */
final class Inputs {
    static final int MAX_PORT = 65_535;

    private static final int MAX_LENGTH = 512;
    private static final int MAX_QUOTED = 80;

    private final Map<String, String> texts;

    Inputs(Map<String, String> texts, List<String> keys) {
        this.texts = texts;
        texts.forEach((key, text) -> {
            if (!keys.contains(key)) {
                throw new ScmptcpException.BadInput(printable(key), quote(key) + " is not one of " + keys);
            }
            if (text != null && text.length() > MAX_LENGTH) {
                throw new ScmptcpException.BadInput(key, "the value is longer than " + MAX_LENGTH + " characters");
            }
        });
    }

    Optional<String> text(String key) {
        return Optional.ofNullable(texts.get(key)).map(String::strip).filter(text -> !text.isEmpty());
    }

    Optional<Long> number(String key, long min, long max) {
        return text(key).map(text -> number(key, text, min, max));
    }

    /** True for the first word and false for the second. */
    Optional<Boolean> choice(String key, String yes, String no) {
        return text(key).map(text -> indexIn(key, text, List.of(yes, no)) == 0);
    }

    <E extends Enum<E>> Optional<E> constant(String key, Class<E> type) {
        return text(key).map(text -> constant(key, text, type));
    }

    <E extends Enum<E>> Set<E> constants(String key, Class<E> type) {
        return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text(key).orElse("")).stream()
                .map(text -> constant(key, text, type)).collect(toUnmodifiableSet());
    }

    /** A lone address is the prefix that holds only itself. */
    Optional<IpPrefix> prefix(String key) {
        return text(key).map(text -> {
            String[] parts = text.split("/", 2);
            if (!InetAddresses.isInetAddress(parts[0])) {
                throw new ScmptcpException.BadInput(key, quote(text) + " is not an IP address or prefix");
            }
            IpAddress address = IpAddress.valueOf(InetAddresses.forString(parts[0]));
            int bits = address.toOctets().length * Byte.SIZE;
            return IpPrefix.valueOf(address, parts.length == 1 ? bits : (int) number(key, parts[1], 0, bits));
        });
    }

    static IpAddress endAddress(String field, String text) {
        int colon = text == null ? -1 : text.lastIndexOf(':');
        if (colon < 0 || !InetAddresses.isUriInetAddress(text.substring(0, colon))) {
            throw new ScmptcpException.BadInput(field, quote(text == null ? "" : text)
                    + " is not an address and port such as 192.0.2.1:5001 or [2001:db8::1]:5001");
        }
        return IpAddress.valueOf(InetAddresses.forUriString(text.substring(0, colon)));
    }

    static int endPort(String field, String text) {
        return (int) number(field, text.substring(text.lastIndexOf(':') + 1), 0, MAX_PORT);
    }

    static void checkRange(String field, long value, long min, long max) {
        number(field, Long.toString(value), min, max);
    }

    private static long number(String field, String text, long min, long max) {
        Long value = Longs.tryParse(text);
        if (value == null || value < min || value > max) {
            throw new ScmptcpException.BadInput(
                    field, quote(text) + " is not a whole number from " + min + " to " + max);
        }
        return value;
    }

    private static <E extends Enum<E>> E constant(String field, String text, Class<E> type) {
        E[] all = type.getEnumConstants();
        return all[indexIn(field, text, Arrays.stream(all).map(Json::name).collect(toList()))];
    }

    private static int indexIn(String field, String text, List<String> words) {
        return words.stream().filter(text::equalsIgnoreCase).map(words::indexOf).findAny()
                .orElseThrow(() -> new ScmptcpException.BadInput(field, quote(text) + " is not one of " + words));
    }

    private static String quote(String text) {
        return "'" + printable(text) + "'";
    }

    private static String printable(String text) {
        return CharMatcher.inRange(' ', '~').negate().replaceFrom(Ascii.truncate(text, MAX_QUOTED, "..."), '?');
    }
}
