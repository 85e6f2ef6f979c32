package org.scmptcp.app.pipeline;

import static org.scmptcp.app.runtime.Translation.vlanId;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.onlab.packet.MacAddress;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.TrafficTreatment;
import org.onosproject.net.flow.instructions.Instruction;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.topology.HostKey;

/** The rules by which unsteered frames reach one host. */
public final class PlainRoute {
    private final HostKey host;
    private final List<PlainRule> rules;

    public PlainRoute(HostKey host, List<PlainRule> rules) {
        this.host = host;
        this.rules = rules;
    }

    public static PlainRoute none(HostKey host) {
        return new PlainRoute(host, List.of());
    }

    public static boolean isPlain(FlowRule rule) {
        return rule.priority() == RuleWriter.SPECIFIC && (Table.ARRIVE.has(rule) || Table.INGRESS.has(rule)
                || Table.FORWARD.has(rule) || Table.SOURCE.has(rule));
    }

    /** Tells whether a rule is one of {@link PlainRule#dropAt}, which is of use only during a recovery. */
    public static boolean drops(FlowRule rule) {
        return isPlain(rule) && Table.FORWARD.has(rule)
                && rule.treatment().allInstructions().stream()
                        .noneMatch(each -> each.type() == Instruction.Type.OUTPUT);
    }

    public boolean isEmpty() {
        return rules.isEmpty();
    }

    /** Gives the rules to add and to remove, with their turns. One link's change alters few, so only those are made. */
    public void replace(PlainRoute old, ApplicationId appId, BiConsumer<FlowRule, Integer> add,
            BiConsumer<FlowRule, Integer> remove) {
        Map<List<Object>, PlainRule> before = new HashMap<>();
        old.rules.forEach(rule -> before.put(rule.place(), rule));
        for (PlainRule rule : rules) {
            PlainRule was = before.remove(rule.place());
            if (was == null || !doAlike(was, rule)) {
                write(rule, appId, add);
                if (was != null && isHome(was)) {
                    write(was, appId, remove);
                }
            }
        }
        before.values().forEach(rule -> write(rule, appId, remove));
    }

    private static boolean doAlike(PlainRule one, PlainRule other) {
        return one.outPort().equals(other.outPort()) && one.label().equals(other.label())
                && isHome(one) == isHome(other);
    }

    /** Gives each rule that one of these switches has, and its turn. */
    public void rulesAt(Set<String> switchIds, ApplicationId appId, BiConsumer<FlowRule, Integer> taker) {
        rules.stream().filter(rule -> switchIds.contains(rule.outPort().switchId()))
                .forEach(rule -> write(rule, appId, taker));
    }

    private void write(PlainRule rule, ApplicationId appId, BiConsumer<FlowRule, Integer> taker) {
        write(rule, appId).forEach(written -> taker.accept(written, rule.turn()));
    }

    private static boolean isHome(PlainRule rule) {
        return rule.turn() == 0;
    }

    /** The host's own switch also notes that a frame leaves the network, and knows its frames when they enter. */
    private List<FlowRule> write(PlainRule rule, ApplicationId appId) {
        RuleWriter writer = new RuleWriter(appId, Translation.device(rule.outPort()));
        PortNumber out = Translation.number(rule.outPort());
        if (rule.takes() == PlainRule.Takes.ARRIVED) {
            return List.of(writer.rule(Table.ARRIVE, RuleWriter.SPECIFIC,
                    Matches.label(LabelMatch.arrived(host.vlan(), rule.hostId())), onArrival(rule, out)));
        }
        long edge = isHome(rule) ? Metadata.AT_EDGE : 0;
        TrafficTreatment.Builder treatment = Table.SOURCE.next().writeMetadata(edge, edge | Metadata.MAY_FLOOD);
        if (!rule.drops()) {
            rule.label().ifPresentOrElse(
                    label -> Labelling.takeOff(Labelling.put(treatment, label).setOutput(out), host),
                    () -> treatment.setOutput(out));
        }
        FlowRule forward = writer.rule(rule.takes() == PlainRule.Takes.FROM_HOSTS ? Table.INGRESS : Table.FORWARD,
                RuleWriter.SPECIFIC, Matches.hostKey(host), treatment);
        return !isHome(rule) ? List.of(forward) : List.of(forward, writer.rule(Table.SOURCE, RuleWriter.SPECIFIC,
                Matches.from(rule.outPort()).matchEthSrc(MacAddress.valueOf(host.mac()))
                        .matchVlanId(vlanId(host.vlan())), Table.WATCH.next()));
    }

    private TrafficTreatment.Builder onArrival(PlainRule rule, PortNumber out) {
        return isHome(rule) ? Labelling.takeOff(Table.HOLD.next(), host)
                : rule.label().map(label -> Labelling.write(DefaultTrafficTreatment.builder(), label))
                        .orElseGet(() -> Labelling.takeOff(DefaultTrafficTreatment.builder(), host)).setOutput(out);
    }
}
