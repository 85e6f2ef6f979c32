package org.scmptcp.api;

import static org.scmptcp.api.ScmptcpException.Kind.BAD_INPUT;

import com.google.auto.value.AutoValue;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The changes that {@link ScmptcpService#whatIf} is to suppose, all at once. */
@AutoValue
public abstract class Supposition {
    /** Of drains, and of failures. */
    public static final int MAX_TARGETS = 16;
    /** The keys that {@link #parse} takes. */
    public static final List<String> KEYS = List.of("drain", "fail", "policy");

    /** Switches and links, named as for {@link ScmptcpService#drain}. So are the failures. */
    public abstract List<String> drains();

    public abstract List<String> failures();

    /** The policy under which all traffic is supposed to be opened anew. The one in force changes nothing. */
    public abstract Optional<String> policy();

    /**
     * Makes one.
     *
     * @throws ScmptcpException if it supposes nothing, or has too many targets
     */
    public static Supposition of(List<String> drains, List<String> failures, Optional<String> policy) {
        BAD_INPUT.unless(!drains.isEmpty() || !failures.isEmpty() || policy.isPresent(), "drain",
                "name a switch or link to drain or to fail, or a policy");
        BAD_INPUT.unless(drains.size() <= MAX_TARGETS, "drain", "at most %s drains can be supposed", MAX_TARGETS);
        BAD_INPUT.unless(failures.size() <= MAX_TARGETS, "fail", "at most %s failures can be supposed", MAX_TARGETS);
        return new AutoValue_Supposition(List.copyOf(drains), List.copyOf(failures), policy);
    }

    /**
     * Reads one from text. {@code drain} and {@code fail} are lists with commas.
     *
     * @throws ScmptcpException for an unknown key or a bad value
     */
    public static Supposition parse(Map<String, String> texts) {
        Inputs inputs = new Inputs(texts, KEYS);
        Splitter list = Splitter.on(',').trimResults().omitEmptyStrings();
        return of(list.splitToList(inputs.text("drain").orElse("")), list.splitToList(inputs.text("fail").orElse("")),
                inputs.text("policy"));
    }
}
