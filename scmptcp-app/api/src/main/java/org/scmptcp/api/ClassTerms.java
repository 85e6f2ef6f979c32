package org.scmptcp.api;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toUnmodifiableList;
import static org.scmptcp.api.ScmptcpException.Kind.BAD_INPUT;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Ints;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.scmptcp.api.TrafficMatch.PortRange;
import org.scmptcp.api.TrafficMatch.Protocol;

/** Reads the items of a {@link TrafficMatch}. Like that, it is free of ONOS and Jackson. */
final class ClassTerms {
    private static final int MAX_PORT = 65_535;
    private static final int MAX_DSCP = 63;
    private static final int MAX_QUOTED = 60;
    private static final Splitter ITEMS = Splitter.on(',').trimResults().omitEmptyStrings();
    private static final Map<String, Protocol> PROTOCOLS = Map.of("tcp", Protocol.TCP, "6", Protocol.TCP,
            "udp", Protocol.UDP, "17", Protocol.UDP, "icmp", Protocol.ICMP, "1", Protocol.ICMP);

    /** The class selectors of RFC 2474, and the assured forwarding of RFC 2597. */
    private static final Pattern SELECTOR = Pattern.compile("CS([0-7])");
    private static final Pattern ASSURED = Pattern.compile("AF([1-4])([1-3])");
    private static final Map<String, Integer> OTHER_DSCP = Map.of("BE", 0, "DF", 0, "LE", 1, "VA", 44, "EF", 46);

    private ClassTerms() {
    }

    /** A blank text is refused, since an empty list would match everything. */
    static <T> List<T> list(String field, String[] texts, Function<String, T> item) {
        List<T> items;
        try {
            items = Stream.of(texts).flatMap(text -> {
                List<String> parts = ITEMS.splitToList(text);
                checkArgument(!parts.isEmpty(), "an item is blank; to match any, leave %s out", field);
                return parts.stream();
            }).map(item).distinct().collect(toUnmodifiableList());
        } catch (IllegalArgumentException e) {
            throw new ScmptcpException.BadInput(field, e.getMessage());
        }
        BAD_INPUT.unless(items.size() <= TrafficMatch.MAX_ITEMS, field, "there are more than the limit of %d",
                TrafficMatch.MAX_ITEMS);
        return items;
    }

    /** A lone address is the prefix that holds only itself. */
    static String prefix(String text) {
        String[] parts = text.split("/", 2);
        checkArgument(InetAddresses.isInetAddress(parts[0]), "%s is not an IP address or prefix", quote(text));
        InetAddress address = InetAddresses.forString(parts[0]);
        int most = address.getAddress().length * Byte.SIZE;
        Integer bits = parts.length == 1 ? Integer.valueOf(most) : Ints.tryParse(parts[1]);
        checkArgument(isWithin(bits, most), "%s has no length from 0 to %s after its slash", quote(text), most);
        return InetAddresses.toAddrString(address) + "/" + bits;
    }

    static PortRange ports(String text) {
        String[] ends = text.split("\\s*-\\s*", 2);
        Integer first = Ints.tryParse(ends[0]);
        Integer last = Ints.tryParse(ends[ends.length - 1]);
        checkArgument(isWithin(first, MAX_PORT) && isWithin(last, MAX_PORT),
                "%s is not a port from 0 to %s, or a range such as 5000-5100", quote(text), MAX_PORT);
        checkArgument(first <= last, "the range %s ends before it begins", quote(text));
        return PortRange.of(first, last);
    }

    static Protocol protocol(String text) {
        Protocol found = PROTOCOLS.get(Ascii.toLowerCase(text));
        checkArgument(found != null, "%s is not tcp, udp or icmp", quote(text));
        return found;
    }

    static int dscp(String text) {
        String word = Ascii.toUpperCase(text);
        Matcher selector = SELECTOR.matcher(word);
        Matcher assured = ASSURED.matcher(word);
        if (selector.matches()) {
            return 8 * Integer.parseInt(selector.group(1));
        } else if (assured.matches()) {
            return 8 * Integer.parseInt(assured.group(1)) + 2 * Integer.parseInt(assured.group(2));
        }
        Integer value = OTHER_DSCP.getOrDefault(word, Ints.tryParse(word));
        checkArgument(isWithin(value, MAX_DSCP), "%s is not a number from 0 to %s, or a name such as EF, AF41 or CS1",
                quote(text), MAX_DSCP);
        return value;
    }

    private static boolean isWithin(Integer value, int max) {
        return value != null && value >= 0 && value <= max;
    }

    /** A whole number has no point. */
    static String number(double value) {
        return value == (long) value ? Long.toString((long) value) : Double.toString(value);
    }

    /** Makes text from outside safe for a terminal or a log. */
    static String quote(String text) {
        return "'" + printable(text) + "'";
    }

    static String printable(String text) {
        return CharMatcher.inRange(' ', '~').negate().replaceFrom(Ascii.truncate(text, MAX_QUOTED, "..."), '?');
    }
}
