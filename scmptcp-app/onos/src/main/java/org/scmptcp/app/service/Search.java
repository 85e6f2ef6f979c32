package org.scmptcp.app.service;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.net.InetAddresses;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Tuple;

/**
 * What somebody has typed or pasted to find flows. Each word must hold. A whole address, a prefix, or a switch's whole
 * id or name means just that, so that {@code s1} does not find {@code s10}. Any other word is a part of a flow's text.
 */
final class Search {
    /** What a pasted row has besides its names: figures that have changed since, labels, arrows and rules. */
    private static final Pattern DECORATION = Pattern.compile("(?<!\\S)(?:\\d{1,2}\\s+)?[\\d.,]+\\h*[kmg]?bit/s"
            + "|(?<=\\|)\\h*[\\d.]+\\h*(?=\\|)|, class\\b(?!=)"
            + "|\\b(?:pathid|subflows|maxsubflows|version)=\\w+|\\b[a-z]+=|->|[>\\u2192\\u203a|,]");
    private static final Pattern PREFIX = Pattern.compile("(.+)/(\\d{1,3})");
    private static final Splitter WORDS = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings();

    private final NetworkNames names;
    private final List<BiPredicate<Tuple, Route>> exact = new ArrayList<>();
    private final List<String> parts = new ArrayList<>();

    Search(String text, NetworkNames names) {
        this.names = names;
        String lower = text.strip().toLowerCase(Locale.ROOT);
        // A name may hold blanks, or look like decoration.
        crossing(lower).ifPresentOrElse(exact::add, () -> WORDS.split(DECORATION.matcher(lower).replaceAll(" "))
                .forEach(this::add));
    }

    /** @param details gives what else is known of the flow, such as its state */
    boolean finds(Tuple tuple, Route route, Supplier<String> details) {
        if (!exact.stream().allMatch(test -> test.test(tuple, route))) {
            return false;
        }
        StringBuilder text = new StringBuilder();
        if (!parts.isEmpty()) {
            text.append(tuple).append(tuple.isUdp() ? " " : " tcp ").append(details.get());
            route.switches().forEach(id -> text.append(' ').append(id).append(' ').append(names.name(id)));
        }
        return parts.stream().allMatch(text.toString().toLowerCase(Locale.ROOT)::contains);
    }

    private void add(String word) {
        // A dash stands for an unknown rate.
        if (!word.matches("\\p{Pd}")) {
            crossing(word).or(() -> within(word)).ifPresentOrElse(exact::add, () -> parts.add(word));
        }
    }

    private Optional<BiPredicate<Tuple, Route>> crossing(String word) {
        return Optional.of(names.called(word)).filter(ids -> !ids.isEmpty())
                .map(ids -> (tuple, route) -> route.switches().stream().anyMatch(ids::contains));
    }

    /** {@code 2001:db8::} is an address, but whoever stops there means all that begin so. */
    private static Optional<BiPredicate<Tuple, Route>> within(String word) {
        Matcher prefix = PREFIX.matcher(word);
        boolean hasLength = prefix.matches();
        String text = hasLength ? prefix.group(1) : word;
        if (!InetAddresses.isInetAddress(text) || word.endsWith("::")) {
            return Optional.empty();
        }
        Address address = Address.parse(text);
        int most = address.bytes().length * Byte.SIZE;
        return Optional.of(hasLength ? Integer.parseInt(prefix.group(2)) : most).filter(bits -> bits <= most)
                .map(bits -> (tuple, route) ->
                        address.sharesPrefix(tuple.src(), bits) || address.sharesPrefix(tuple.dst(), bits));
    }
}
