package org.scmptcp.app.service;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.Warning;

/**
 * Puts switches' names in place of their ids in the engine's sentences. What comes out can be given to a command, so a
 * switch keeps its id if another has the same name. The names are read once, when the first is needed.
 */
final class Prose implements UnaryOperator<String> {
    /** One in quotes is the caller's own text. */
    private static final Pattern SWITCH_ID = Pattern.compile("(?<![\\w'])of:\\p{XDigit}+\\b");
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private final Supplier<Map<String, String>> names;

    /** @param names by id, of every switch */
    Prose(Supplier<Map<String, String>> names) {
        this.names = Suppliers.memoize(() -> {
            Map<String, String> all = names.get();
            Multiset<String> uses = HashMultiset.create(all.values());
            return Maps.filterValues(all, name -> uses.count(name) == 1 && !all.containsKey(name));
        })::get;
    }

    @Override
    public String apply(String sentence) {
        return SWITCH_ID.matcher(sentence).replaceAll(id -> Matcher.quoteReplacement(
                CONTROL.matcher(names.get().getOrDefault(id.group(), id.group())).replaceAll("?")));
    }

    /** The advice is left, since an id in it is a key of ONOS's configuration. */
    Warning of(Warning warning) {
        return Warning.of(warning.kind(), apply(warning.problem()), warning.advice());
    }

    ScmptcpException of(ScmptcpException refusal) {
        return refusal.kind().of(refusal.field(), "%s", apply(refusal.getMessage()));
    }
}
