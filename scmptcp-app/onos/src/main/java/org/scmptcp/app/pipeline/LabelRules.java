package org.scmptcp.app.pipeline;

import static org.scmptcp.app.pipeline.RuleWriter.DEFAULT;
import static org.scmptcp.app.pipeline.RuleWriter.GENERAL;
import static org.scmptcp.app.pipeline.RuleWriter.SPECIFIC;
import static org.scmptcp.app.pipeline.RuleWriter.URGENT;
import static org.scmptcp.app.runtime.Translation.vlanId;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.onlab.packet.VlanId;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.TrafficTreatment;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.topology.Port;

/** The part of a setup by which a switch follows labels. It depends on nothing but the switch's own ports. */
final class LabelRules {
    private final RuleWriter writer;
    private final SwitchSetup setup;
    private final Alphabet alphabet;
    private final List<FlowRule> rules = new ArrayList<>();

    private LabelRules(RuleWriter writer, SwitchSetup setup) {
        this.writer = writer;
        this.setup = setup;
        alphabet = setup.alphabet();
    }

    static List<FlowRule> of(RuleWriter writer, SwitchSetup setup) {
        LabelRules made = new LabelRules(writer, setup);
        made.admit();
        made.read();
        made.turn();
        if (setup.edge()) {
            made.guard();
        }
        return made.rules;
    }

    private void admit() {
        alphabet.links().forEach(port -> add(Table.GATE, GENERAL, Matches.from(port(port)), Table.READ.next()));
        add(Table.GATE, DEFAULT, Matches.all(), Table.HOLD.next());
        add(Table.READ, DEFAULT, Matches.all(), Table.ARRIVE.next());
        rules.add(writer.drop(Table.ARRIVE, GENERAL, Matches.label(LabelMatch.any(0))));
        Probe.matches().forEach(match -> add(Table.ARRIVE, URGENT, match, DefaultTrafficTreatment.builder().punt()));
        add(Table.ARRIVE, DEFAULT, Matches.all(), Table.HOLD.next());
    }

    /** The first short code takes whatever is no other, so every label loses a digit here, and none is flooded. */
    private void read() {
        List<Digits> codes = alphabet.shortCodes();
        for (int index = 0; index < codes.size(); index++) {
            for (int rest = 0; rest < Digits.MAX; rest++) {
                add(Table.READ, index == 0 ? GENERAL : SPECIFIC,
                        Matches.label(index == 0 ? LabelMatch.any(rest + 1) : LabelMatch.code(codes.get(index), rest)),
                        countDown(Table.TURN.next(index), rest));
            }
        }
        Maps.filterKeys(alphabet.longCodes(), this::mayBeLink).forEach((port, code) -> {
            for (int rest = 0; rest <= Alphabet.maxRest(code); rest++) {
                add(Table.READ, SPECIFIC, Matches.label(LabelMatch.code(code, rest)),
                        countDown(DefaultTrafficTreatment.builder(), rest).setOutput(Translation.number(port(port))));
            }
        });
    }

    /** A port that is down keeps its rules, so a link that comes and goes changes only the gate. */
    private void turn() {
        int codes = alphabet.shortCodes().size();
        for (long in : alphabet.ports()) {
            for (int index = 0; index < codes; index++) {
                long out = alphabet.shortPort(in, index);
                if (mayBeLink(in) && mayBeLink(out)) {
                    add(Table.TURN, GENERAL, Matches.from(port(in)).matchMetadata(index),
                            DefaultTrafficTreatment.builder().setOutput(Translation.number(port(out))));
                }
            }
        }
    }

    /** A flood is the only way in which a host's frame could reach a link looking like a labelled one. */
    private void guard() {
        IntStream.rangeClosed(0, Digits.MAX).forEach(left -> refuse(Matches.label(LabelMatch.any(left))));
        setup.vlans().forEach((port, vlans) -> vlans.untagged()
                .filter(vlan -> vlan >= Label.ARRIVED_VID && vlan <= Label.LAST_VID)
                .ifPresent(vlan -> refuse(Matches.label(LabelMatch.any(0)).matchVlanId(VlanId.NONE)
                        .matchInPort(Translation.number(port)))));
    }

    private void refuse(TrafficSelector.Builder match) {
        rules.add(writer.drop(Table.FLOOD, ForwardingRules.NEVER_FLOODED, match));
    }

    private static TrafficTreatment.Builder countDown(TrafficTreatment.Builder treatment, int rest) {
        return treatment.setVlanId(vlanId(Label.ARRIVED_VID + rest));
    }

    private boolean mayBeLink(long number) {
        return !setup.hostPorts().contains(port(number));
    }

    private Port port(long number) {
        return Port.of(setup.switchId(), number);
    }

    private void add(Table table, int priority, TrafficSelector.Builder match, TrafficTreatment.Builder treatment) {
        rules.add(writer.rule(table, priority, match, treatment));
    }
}
