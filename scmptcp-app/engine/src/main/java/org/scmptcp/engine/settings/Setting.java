package org.scmptcp.engine.settings;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import java.util.List;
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
    private final Function<String, T> parser;

    Setting(String name, String defaultText, Function<String, T> parser) {
        this.name = name;
        this.defaultText = defaultText;
        this.parser = parser;
    }

    static Setting<Integer> integer(String name, int defaultValue, int min, int max) {
        return new Setting<>(name, Integer.toString(defaultValue), text -> parseInteger(text, min, max));
    }

    static Setting<Double> fraction(String name, double defaultValue) {
        return new Setting<>(name, Double.toString(defaultValue), text -> {
            Double value = Doubles.tryParse(text);
            checkArgument(value != null && value > 0 && value <= 1, "%s is not above 0 and at most 1", quote(text));
            return value;
        });
    }

    /** A list, separated by commas or spaces, that is empty by default. */
    static <T> Setting<Set<T>> list(String name, int maxItems, Function<String, T> item) {
        return new Setting<>(name, "", text -> {
            List<String> items = Splitter.onPattern("[,\\s]").omitEmptyStrings().splitToList(text);
            checkArgument(items.size() <= maxItems, "%s items are more than the limit of %s", items.size(), maxItems);
            return items.stream().map(item).collect(toImmutableSet());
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

    T parse(String text) {
        try {
            checkArgument(text.length() <= MAX_TEXT_LENGTH, "the value is longer than %s characters", MAX_TEXT_LENGTH);
            return parser.apply(text.strip());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
        }
    }
}
