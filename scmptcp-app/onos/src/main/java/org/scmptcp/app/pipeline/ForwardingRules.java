package org.scmptcp.app.pipeline;

import static org.scmptcp.app.pipeline.RuleWriter.DEFAULT;
import static org.scmptcp.app.pipeline.RuleWriter.GENERAL;
import static org.scmptcp.app.pipeline.RuleWriter.SPECIFIC;
import static org.scmptcp.app.pipeline.RuleWriter.URGENT;
import static org.scmptcp.app.runtime.Translation.vlanId;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.onlab.packet.Ethernet;
import org.onlab.packet.MacAddress;
import org.onlab.packet.VlanId;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.TrafficTreatment;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.PortVlans;
import org.scmptcp.engine.wire.Frame;

/**
 * The part of a setup by which a switch forwards and floods, in plain OpenFlow 1.3. A flood needs both a rule for its
 * port and one for that kind of port, so a switch that has only some of these rules floods less, and never more.
 */
public final class ForwardingRules {
    /** The priority of the rules that keep frames from being flooded. */
    static final int NEVER_FLOODED = URGENT + 1;

    /** The addresses that IEEE 802.1D keeps to one link, for spanning trees, LACP and the like. */
    private static final MacAddress LINK_LOCAL = MacAddress.valueOf("01:80:c2:00:00:00");
    private static final MacAddress LINK_LOCAL_MASK = MacAddress.valueOf("ff:ff:ff:ff:ff:f0");
    /** No port can be given it, so it stands for every VLAN that the setup does not name. */
    private static final int OTHER_VLAN = 4095;

    private final RuleWriter writer;
    private final SwitchSetup setup;
    private final List<FlowRule> rules = new ArrayList<>();

    private ForwardingRules(RuleWriter writer, SwitchSetup setup) {
        this.writer = writer;
        this.setup = setup;
    }

    public static List<FlowRule> of(RuleWriter writer, SwitchSetup setup) {
        ForwardingRules made = new ForwardingRules(writer, setup);
        made.enter();
        made.sortPorts();
        made.flood();
        made.rules.addAll(LabelRules.of(writer, setup));
        return made.rules;
    }

    /** Tells whether a rule says what becomes of all that a port's other rules do not take. */
    public static boolean isPortDefault(FlowRule rule) {
        return Table.PORT.has(rule) && rule.priority() == GENERAL;
    }

    private void enter() {
        rules.add(writer.entry(Table.ENTRY_PRIORITY, Matches.all()));
        Matches.resolution().forEach(match -> rules.add(writer.entry(Table.RESOLUTION_PRIORITY, match)));
        add(Table.HOLD, DEFAULT, Matches.all(), Table.PORT.next());
        add(Table.PORT, DEFAULT, Matches.all(), Table.STEER.next(Metadata.PROBATION_PORT));
        add(Table.STEER, DEFAULT, Matches.all(), Table.FORWARD.next());
        if (setup.edge()) {
            Stream.of(Metadata.HOST_PORT, Metadata.PROBATION_PORT)
                    .forEach(kindOfPort -> add(Table.STEER, GENERAL, Matches.with(kindOfPort), Table.INGRESS.next()));
        }
        add(Table.INGRESS, DEFAULT, Matches.all(), Table.FORWARD.next());
        add(Table.FORWARD, DEFAULT, Matches.all(), Table.FLOOD.next());
    }

    private void sortPorts() {
        setup.treePorts().forEach(port -> admit(GENERAL, Matches.from(port), Metadata.TREE_PORT));
        setup.blockedPorts().forEach(port -> admit(GENERAL, Matches.from(port), Metadata.BLOCKED_PORT));
        for (Port port : setup.hostPorts()) {
            PortVlans vlans = setup.vlans().get(port);
            if (vlans == null) {
                admit(GENERAL, Matches.from(port), Metadata.HOST_PORT);
            } else {
                Stream.concat(vlans.tagged().stream(), vlans.untagged().map(vlan -> Frame.UNTAGGED).stream()).forEach(
                        tag -> admit(SPECIFIC, Matches.from(port).matchVlanId(vlanId(tag)), Metadata.HOST_PORT));
                rules.add(writer.drop(Table.PORT, GENERAL, Matches.from(port)));
            }
        }
    }

    private void admit(int priority, TrafficSelector.Builder match, long kindOfPort) {
        add(Table.PORT, priority, match, Table.STEER.next(kindOfPort));
    }

    private void flood() {
        Stream.of(Matches.all().matchEthType(Ethernet.TYPE_LLDP), Matches.all().matchEthType(Ethernet.TYPE_BSN),
                Matches.all().matchEthDstMasked(LINK_LOCAL, LINK_LOCAL_MASK))
                .forEach(match -> rules.add(writer.drop(Table.FLOOD, NEVER_FLOODED, match)));
        add(Table.FLOOD, GENERAL, Matches.with(Metadata.PROBATION_PORT), Table.COPY.next(Copy.FLOOD.metadata()));

        Set<Integer> named = new TreeSet<>();
        setup.vlans().forEach((port, vlans) -> {
            named.addAll(vlans.tagged());
            vlans.untagged().ifPresent(named::add);
            vlans.untagged().filter(vlan -> vlan != Frame.UNTAGGED).ifPresent(vlan -> add(Table.FLOOD, URGENT,
                    Matches.from(port).matchMetadata(Metadata.HOST_PORT).matchVlanId(VlanId.NONE),
                    floodUntagged(vlan)));
        });
        for (long kindOfPort : List.of(Metadata.HOST_PORT, Metadata.TREE_PORT)) {
            add(Table.FLOOD, GENERAL, Matches.with(kindOfPort), floodAsTagged(OTHER_VLAN, kindOfPort));
            named.forEach(vlan -> add(Table.FLOOD, SPECIFIC, Matches.with(kindOfPort).matchVlanId(vlanId(vlan)),
                    floodAsTagged(vlan, kindOfPort)));
        }
    }

    /** For a frame whose tag, or lack of one, is its VLAN. It goes on to the next table as it came. */
    private TrafficTreatment.Builder floodAsTagged(int vlan, long kindOfPort) {
        TrafficTreatment.Builder treatment = output(afterFlood(kindOfPort), setup.taggedPorts(vlan));
        List<Port> untagged = setup.untaggedPorts(vlan);
        return vlan == Frame.UNTAGGED || untagged.isEmpty() ? output(treatment, untagged)
                : output(treatment.popVlan(), untagged).pushVlan().setVlanId(vlanId(vlan));
    }

    /** For an untagged frame that its port puts into a VLAN. */
    private TrafficTreatment.Builder floodUntagged(int vlan) {
        TrafficTreatment.Builder treatment = output(afterFlood(Metadata.HOST_PORT), setup.untaggedPorts(vlan));
        return output(treatment.pushVlan().setVlanId(vlanId(vlan)), setup.taggedPorts(vlan)).popVlan();
    }

    private TrafficTreatment.Builder afterFlood(long kindOfPort) {
        if (setup.copiesFloods()) {
            return Table.COPY.next(Copy.FLOOD.metadata());
        }
        return kindOfPort == Metadata.HOST_PORT
                ? Table.SOURCE.next(Metadata.FROM_HOST) : DefaultTrafficTreatment.builder();
    }

    /** A switch leaves out the port by which the frame came. */
    private static TrafficTreatment.Builder output(TrafficTreatment.Builder treatment, List<Port> ports) {
        ports.forEach(port -> treatment.setOutput(Translation.number(port)));
        return treatment;
    }

    private void add(Table table, int priority, TrafficSelector.Builder match, TrafficTreatment.Builder treatment) {
        rules.add(writer.rule(table, priority, match, treatment));
    }
}
