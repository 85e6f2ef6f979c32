package org.scmptcp.app.foreign;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.onlab.packet.IpPrefix;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.criteria.Criteria;
import org.onosproject.net.flow.criteria.Criterion;
import org.onosproject.net.flow.criteria.EthCriterion;
import org.onosproject.net.flow.criteria.IPCriterion;
import org.onosproject.net.flow.criteria.PortCriterion;
import org.onosproject.net.flow.instructions.Instruction;
import org.onosproject.net.flow.instructions.Instructions;
import org.onosproject.net.packet.PacketPriority;
import org.scmptcp.app.pipeline.Matches;
import org.scmptcp.app.pipeline.Table;
import org.scmptcp.engine.wire.Frame;

/** Another application's rule in a switch's first table, and what it is for as far as its match and actions tell. */
final class ForeignRule {
    private static final String FWD = "org.onosproject.fwd";
    private static final IpPrefix BROADCAST = IpPrefix.valueOf("255.255.255.255/32");
    private static final Set<Criterion> CATCH_ALL = Stream.of(Frame.IPV4, Frame.IPV6, Frame.ARP)
            .map(Criteria::matchEthType).collect(toSet());
    private static final List<TrafficSelector> TCP = List.of(Matches.tcp(false).build(), Matches.tcp(true).build());
    private static final List<TrafficSelector> UDP = List.of(Matches.udp(false).build(), Matches.udp(true).build());

    final FlowRule rule;
    private final String owner;

    ForeignRule(FlowRule rule, String owner) {
        this.rule = rule;
        this.owner = owner;
    }

    int priority() {
        return rule.priority();
    }

    /**
     * Tells whether it only deals with what no other rule wants, which is now our job: a rule for everything, one of
     * {@code fwd}'s, or a request for all packets of a kind, each no higher than our entry. But a rule that drops
     * everything is a filter if it outranks such requests.
     */
    boolean isFallback() {
        return priority() <= Table.ENTRY_PRIORITY
                && (rule.selector().criteria().isEmpty() && (ways().findAny().isPresent()
                        || priority() <= PacketPriority.REACTIVE.priorityValue()) || owner.equals(FWD) || asksForAll());
    }

    /** Tells whether it sends packets to the controller, and does nothing else. */
    boolean isRequest() {
        return !forwards() && ways().findAny().isPresent();
    }

    boolean forwards() {
        return ways().anyMatch(way -> !isToController(way));
    }

    /** Tells whether it gets IP packets anywhere, be it by way of an application. */
    boolean carriesIp() {
        return forwards() || isRequest() && (rule.selector().criteria().isEmpty() || asksForAll()) && matchesTcp();
    }

    /** A filter does not count: what it drops is not meant to go anywhere. */
    boolean takesTcp() {
        return !isFallback() && (forwards() || isRequest()) && matchesTcp();
    }

    /** The match for those of its packets that are of a kind, if there can be any. The kind has exact fields only. */
    Optional<TrafficSelector> narrowedTo(TrafficSelector kind) {
        TrafficSelector.Builder both = DefaultTrafficSelector.builder(rule.selector());
        for (Criterion wanted : kind.criteria()) {
            Criterion own = rule.selector().getCriterion(wanted.type());
            if (own != null && !own.equals(wanted)) {
                return Optional.empty();
            }
            both.add(wanted);
        }
        return Optional.of(both.build());
    }

    Optional<ConnectPoint> inPort() {
        return field(Criterion.Type.IN_PORT, PortCriterion.class)
                .map(port -> new ConnectPoint(rule.deviceId(), port.port()));
    }

    static boolean isToController(Instruction instruction) {
        return instruction instanceof Instructions.OutputInstruction
                && ((Instructions.OutputInstruction) instruction).port().equals(PortNumber.CONTROLLER);
    }

    @Override
    public String toString() {
        return "rule 0x" + Long.toHexString(rule.id().value()) + " of " + owner + " at priority " + priority() + " in "
                + rule.deviceId();
    }

    private boolean asksForAll() {
        return isRequest() && CATCH_ALL.containsAll(rule.selector().criteria());
    }

    boolean matchesTcp() {
        return matchesUnicast(TCP);
    }

    boolean matchesUdp() {
        return matchesUnicast(UDP);
    }

    private boolean matchesUnicast(List<TrafficSelector> kinds) {
        return kinds.stream().anyMatch(kind -> narrowedTo(kind).isPresent()) && !isForIpGroups()
                && field(Criterion.Type.ETH_DST, EthCriterion.class).filter(dst -> (dst.mac().toBytes()[0] & 1) != 0)
                        .isEmpty();
    }

    boolean isForIpGroups() {
        return Stream.of(Criterion.Type.IPV4_DST, Criterion.Type.IPV6_DST)
                .flatMap(type -> field(type, IPCriterion.class).stream())
                .anyMatch(dst -> dst.ip().isMulticast() || dst.ip().equals(BROADCAST));
    }

    private Stream<Instruction> ways() {
        return rule.treatment().allInstructions().stream().filter(each -> each.type() == Instruction.Type.OUTPUT
                || each.type() == Instruction.Type.GROUP || each.type() == Instruction.Type.TABLE);
    }

    <C extends Criterion> Optional<C> field(Criterion.Type type, Class<C> kind) {
        return Optional.ofNullable(rule.selector().getCriterion(type)).map(kind::cast);
    }
}
