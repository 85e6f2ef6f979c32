package org.scmptcp.rest;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.primitives.Longs;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Reads and quotes a client's words. */
final class ClientText {
    private static final int MAX_QUOTED = 80;
    private static final int MAX_SLIPS = 2;

    private ClientText() {
    }

    static void requireKnown(String noun, String key, Collection<String> keys) {
        if (!keys.contains(key)) {
            throw HttpError.badInput(printable(key, MAX_QUOTED), "there is no " + noun + " " + quote(key)
                    + suggestion(key, keys).orElse(
                            "; this route takes " + (keys.isEmpty() ? "none" : String.join(", ", keys))));
        }
    }

    /** The end of a sentence, if a known word is a slip or two away. */
    static Optional<String> suggestion(String word, Collection<String> known) {
        if (word.length() > MAX_QUOTED) {
            return Optional.empty();
        }
        return known.stream().filter(each -> slips(word, each) <= Math.min(MAX_SLIPS, each.length() / 2))
                .min(Comparator.comparingInt(each -> slips(word, each)))
                .map(each -> "; did you mean " + quote(each) + "?");
    }

    /** Levenshtein's distance, whatever the case. The Commons Lang that ONOS ships has deprecated its own. */
    static int slips(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 0; i < a.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < b.length(); j++) {
                int replaced = diagonal + (a.regionMatches(true, i, b, j, 1) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, Math.min(row[j], row[j + 1]) + 1);
            }
        }
        return row[b.length()];
    }

    static long number(String field, String text, long max) {
        Long value = Longs.tryParse(text);
        if (value == null || value < 0 || value > max) {
            throw HttpError.badInput(field, quote(text) + " is not a whole number from 0 to " + max);
        }
        return value;
    }

    static boolean truth(String field, String text) {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw HttpError.badInput(field, quote(text) + " is neither true nor false");
        }
        return Boolean.parseBoolean(text);
    }

    static String quote(String text) {
        return "'" + printable(text, MAX_QUOTED) + "'";
    }

    /** Safe for a terminal. */
    static String printable(String text, int maxLength) {
        return CharMatcher.inRange(' ', '~').negate().replaceFrom(Ascii.truncate(text, maxLength, "..."), '?');
    }
}
