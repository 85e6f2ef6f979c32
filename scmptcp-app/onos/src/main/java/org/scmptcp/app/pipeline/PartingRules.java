package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.onlab.packet.Ethernet;
import org.onlab.packet.IpAddress;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.Host;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.TrafficTreatment;
import org.onosproject.net.host.HostService;
import org.onosproject.net.packet.PacketPriority;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Neighbours;

/**
 * The rules that let hosts resolve each other's addresses once the application has stopped. ONOS goes on asking for
 * ARP and neighbour discovery, and then nobody would pass them on. Each follows its target's plain rules, so nothing is
 * flooded, and ONOS still gets a copy to learn from.
 */
final class PartingRules {
    /** Just above ONOS's own requests. */
    static final int PRIORITY = PacketPriority.CONTROL.priorityValue() + 1;
    private static final int MAX_ADDRESSES_PER_HOST = 8;

    private final ApplicationId appId;
    private final HostService hosts;

    PartingRules(ApplicationId appId, HostService hosts) {
        this.appId = appId;
        this.hosts = hosts;
    }

    List<FlowRule> along(Function<Station, List<FlowRule>> plainRules) {
        List<FlowRule> rules = new ArrayList<>();
        for (Host host : hosts.getHosts()) {
            List<TrafficSelector> matches = matches(host);
            for (FlowRule plain : plainRules.apply(Translation.station(host.id()))) {
                TrafficTreatment treatment =
                        DefaultTrafficTreatment.builder(plain.treatment()).setOutput(PortNumber.CONTROLLER).build();
                matches.forEach(match -> rules.add(DefaultFlowRule.builder().forDevice(plain.deviceId()).fromApp(appId)
                        .withSelector(match).withTreatment(treatment).withPriority(PRIORITY).makePermanent().build()));
            }
        }
        return rules;
    }

    /** An ARP reply names the asker as its target, so one rule serves both ways. An advertisement names its sender. */
    private static List<TrafficSelector> matches(Host host) {
        Stream<TrafficSelector.Builder> questions = host.ipAddresses().stream().limit(MAX_ADDRESSES_PER_HOST)
                .map(address -> address.isIp4()
                        ? PacketTap.ofType(Ethernet.TYPE_ARP).matchArpTpa(address.getIp4Address())
                        : PacketTap.icmpv6(Neighbours.SOLICITATION).matchIPv6NDTargetAddress(address.getIp6Address()));
        Stream<TrafficSelector.Builder> answers = host.ipAddresses().stream().filter(IpAddress::isIp6).limit(1)
                .map(address -> PacketTap.icmpv6(Neighbours.ADVERTISEMENT).matchEthDst(host.mac()));
        return Stream.concat(questions, answers).map(match -> match.matchVlanId(host.vlan()).build()).collect(toList());
    }
}
