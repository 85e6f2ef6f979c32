package org.scmptcp.engine.settings;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.CaseFormat;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * One setting: its name, its default, and the values that it allows.
 *
 * @param <T> the type of its checked value
 */
public final class Setting<T> {
    private static final int MAX_TEXT_LENGTH = 1024;

    private final String name;
    private final String defaultText;
    private final String allowed;
    private final List<String> choices;
    private final Function<String, T> parser;

    private Setting(String name, String defaultText, String allowed, Function<String, T> parser) {
        this(name, defaultText, allowed, List.of(), parser);
    }

    private Setting(String name, String defaultText, String allowed, List<String> choices, Function<String, T> parser) {
        this.allowed = allowed;
        this.choices = choices;
        this.name = name;
        this.defaultText = defaultText;
        this.parser = parser;
    }

    /** One of an enum's constants, spelt in lower case and with hyphens. */
    static <E extends Enum<E>> Setting<E> oneOf(String name, E defaultValue) {
        List<E> all = List.of(defaultValue.getDeclaringClass().getEnumConstants());
        List<String> words = all.stream().map(Setting::word).collect(toImmutableList());
        return new Setting<>(name, word(defaultValue), "one of " + String.join(", ", words), words,
                text -> all.stream().filter(each -> word(each).equalsIgnoreCase(text)).findAny()
                        .orElseThrow(() -> new IllegalArgumentException(quote(text) + " is not one of " + words)));
    }

    /** A built-in policy, or the name of a plug-in. Its choices are the former. */
    static Setting<PolicyName> policy(String name, Policy defaultValue) {
        Setting<Policy> builtIn = oneOf(name, defaultValue);
        return new Setting<>(name, builtIn.defaultText, builtIn.allowed + ", or a plug-in's name", builtIn.choices,
                PolicyName::parse);
    }

    /** How a setting spells a constant, such as {@code lba-adjust}. */
    public static String word(Enum<?> constant) {
        return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_HYPHEN, constant.name());
    }

    static Setting<Integer> integer(String name, int defaultValue, int min, int max) {
        return new Setting<>(name, Integer.toString(defaultValue), "a whole number from " + min + " to " + max,
                text -> parseInteger(text, min, max));
    }

    static Setting<Double> fraction(String name, double defaultValue) {
        return new Setting<>(name, Double.toString(defaultValue), "a number above 0 and at most 1", text -> {
            Double value = Doubles.tryParse(text);
            checkArgument(value != null && value > 0 && value <= 1, "%s is not above 0 and at most 1", quote(text));
            return value;
        });
    }

    /** A list, separated by commas or spaces, that is empty by default. */
    static <T> Setting<Set<T>> list(String name, int maxItems, String kind, Function<String, T> item) {
        return new Setting<>(name, "", "up to " + maxItems + " " + kind + " with commas, or empty", text -> {
            List<String> items = Splitter.onPattern("[,\\s]").omitEmptyStrings().splitToList(text);
            checkArgument(items.size() <= maxItems, "%s items are more than the limit of %s", items.size(), maxItems);
            return items.stream().map(item).collect(toImmutableSet());
        });
    }

    /** A literal address with a port, or nothing. */
    static Setting<Optional<InetSocketAddress>> listenAddress(String name, String defaultText) {
        return new Setting<>(name, defaultText, "an IP address and a port, or empty", text -> {
            if (text.isEmpty()) {
                return Optional.empty();
            }
            int colon = text.lastIndexOf(':');
            checkArgument(colon > 0 && InetAddresses.isUriInetAddress(text.substring(0, colon)),
                    "%s is not an address and port such as 192.0.2.1:6343 or [2001:db8::1]:6343", quote(text));
            return Optional.of(new InetSocketAddress(InetAddresses.forUriString(text.substring(0, colon)),
                    parseInteger(text.substring(colon + 1), 1, 65_535)));
        });
    }

    static int parseInteger(String text, int min, int max) {
        Integer value = Ints.tryParse(text);
        checkArgument(value != null && value >= min && value <= max,
                "%s is not a whole number from %s to %s", quote(text), min, max);
        return value;
    }

    /** Makes the operator's text safe for a log or a terminal. */
    public static String quote(String text) {
        return "'" + CharMatcher.inRange(' ', '~').negate().replaceFrom(text, '?') + "'";
    }

    public String name() {
        return name;
    }

    public String defaultText() {
        return defaultText;
    }

    /** The values that it takes, in words. */
    public String allowed() {
        return allowed;
    }

    /** All its values, if they are a few words. */
    public List<String> choices() {
        return choices;
    }

    T parse(String text) {
        try {
            checkArgument(text.length() <= MAX_TEXT_LENGTH, "the value is longer than %s characters", MAX_TEXT_LENGTH);
            return parser.apply(text.strip());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
        }
    }
}
