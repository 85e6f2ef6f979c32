package org.scmptcp.api;

import static org.scmptcp.api.ScmptcpException.Kind.BAD_INPUT;

import com.google.auto.value.AutoValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Some of the traffic, and how it is to be treated. A flow has the first class of a list whose {@link #match} it meets.
 * A class asks for at most one of a weight, low delay and exclusion.
 *
 * <pre>
 * TrafficClass.builder("calls").match(TrafficMatch.ANY.withProtocols("udp").withDscp("EF")).lowDelay(true).build()
 * </pre>
 */
@AutoValue
public abstract class TrafficClass {
    /** The most classes in a list. */
    public static final int LIMIT = 64;
    public static final double MIN_WEIGHT = 0.01;
    public static final double MAX_WEIGHT = 100;

    /** The class of all traffic that no other matches. */
    public static final TrafficClass DEFAULT = builder("default").autoBuild();

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,31}");

    public abstract String name();

    public abstract TrafficMatch match();

    /** How much each of its connections counts under the policy {@code utility}, where others count 1. */
    public abstract double weight();

    /** Tells whether it takes the quickest path, and has bulk kept off that. */
    public abstract boolean lowDelay();

    /** Tells whether it stays on the plain route, with no rules and no commands. */
    public abstract boolean exclude();

    /** Its name, unless it is {@link #DEFAULT}. */
    public Optional<String> label() {
        return equals(DEFAULT) ? Optional.empty() : Optional.of(name());
    }

    /** What it asks for, such as {@code weight 3} or {@code low delay}. */
    public String treatment() {
        return exclude() ? "not steered" : lowDelay() ? "low delay" : "weight " + ClassTerms.number(weight());
    }

    /** Starts a class that matches everything and asks for nothing. */
    public static Builder builder(String name) {
        return new AutoValue_TrafficClass.Builder().name(name).match(TrafficMatch.ANY).weight(1).lowDelay(false)
                .exclude(false);
    }

    /**
     * Checks that classes can stand in one list.
     *
     * @throws ScmptcpException.BadInput whose field is {@code classes}, or a place such as {@code classes[2].name}
     */
    public static List<TrafficClass> checkList(List<TrafficClass> classes) {
        BAD_INPUT.unless(classes.size() <= LIMIT, "classes", "there are more than the limit of %d", LIMIT);
        List<String> names = new ArrayList<>();
        for (TrafficClass each : classes) {
            BAD_INPUT.unless(!names.contains(each.name()), "classes[" + names.size() + "].name",
                    "classes[%d] is called '%s' too", names.indexOf(each.name()), each.name());
            names.add(each.name());
        }
        return List.copyOf(classes);
    }

    /** Builds one. */
    @AutoValue.Builder
    public abstract static class Builder {
        abstract Builder name(String name);

        public abstract Builder match(TrafficMatch match);

        public abstract Builder weight(double weight);

        public abstract Builder lowDelay(boolean lowDelay);

        public abstract Builder exclude(boolean exclude);

        abstract TrafficClass autoBuild();

        /** @throws ScmptcpException.BadInput with the field at fault */
        public TrafficClass build() {
            TrafficClass built = autoBuild();
            BAD_INPUT.unless(NAME.matcher(built.name()).matches(), "name", "%s is not 1 to 32 letters, digits, dots, "
                    + "hyphens and underscores that begin with a letter or digit", ClassTerms.quote(built.name()));
            BAD_INPUT.unless(!built.name().equals(DEFAULT.name()), "name",
                    "'default' stands for the traffic that no class matches");
            BAD_INPUT.unless(built.weight() >= MIN_WEIGHT && built.weight() <= MAX_WEIGHT, "weight",
                    "%s is not from %s to %s", ClassTerms.number(built.weight()), ClassTerms.number(MIN_WEIGHT),
                    ClassTerms.number(MAX_WEIGHT));
            BAD_INPUT.unless(!built.exclude() || !built.lowDelay(), "lowDelay",
                    "traffic that is excluded from steering cannot be given the quickest path");
            BAD_INPUT.unless(built.weight() == 1 || !built.exclude() && !built.lowDelay(), "weight",
                    "it has no effect on traffic that is excluded or asks for low delay");
            BAD_INPUT.unless(built.match().ports().isEmpty()
                    || !built.match().protocols().equals(List.of(TrafficMatch.Protocol.ICMP)), "ports",
                    "ICMP has no ports, so the class would match nothing");
            return built;
        }
    }
}
