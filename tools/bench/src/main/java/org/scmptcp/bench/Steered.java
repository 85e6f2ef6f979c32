package org.scmptcp.bench;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ArrayNode;
import java.util.Collection;
import java.util.EnumSet;
import java.util.Set;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.IndexTableId;
import org.onosproject.net.flow.criteria.Criterion;
import org.onosproject.net.intent.FlowRuleIntent;

/** What the benchmarks know of the application's intents. */
final class Steered {
    private static final Set<Criterion.Type> ENDS = EnumSet.of(
            Criterion.Type.IPV4_SRC, Criterion.Type.IPV4_DST, Criterion.Type.TCP_SRC, Criterion.Type.TCP_DST);
    /** A copy lies so far below its original that it replaces no steered flow's rule, and takes no traffic from one. */
    private static final int COPY_BELOW = 30_000;
    private static final long COPY_MARK = 1L << 40;

    private Steered() {
    }

    /** Tells whether it takes a subflow's frames from their host ports, and so decides its path. */
    static boolean isEntry(FlowRuleIntent intent) {
        return first(intent).selector().getCriterion(Criterion.Type.IN_PORT) != null;
    }

    /** What all the intents of one subflow have in common. */
    static Set<Criterion> subflow(FlowRuleIntent intent) {
        return intent.flowRules().stream().flatMap(rule -> rule.selector().criteria().stream())
                .filter(each -> ENDS.contains(each.type())).collect(toSet());
    }

    /** It keeps the application's id. For another's rules, the application would take CPU from the baseline. */
    static FlowRule copy(FlowRule rule) {
        return DefaultFlowRule.builder().withCookie(rule.id().value() ^ COPY_MARK).forDevice(rule.deviceId())
                .withSelector(rule.selector()).withTreatment(rule.treatment())
                .forTable(((IndexTableId) rule.table()).id()).withPriority(rule.priority() - COPY_BELOW)
                .makePermanent().build();
    }

    static void addCookies(ArrayNode cookies, Collection<FlowRuleIntent> intents) {
        intents.forEach(intent -> intent.flowRules().forEach(rule -> cookies.add(rule.id().value())));
    }

    private static FlowRule first(FlowRuleIntent intent) {
        return intent.flowRules().iterator().next();
    }
}
