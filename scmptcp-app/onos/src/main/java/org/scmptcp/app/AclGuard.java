package org.scmptcp.app;

import com.google.common.collect.Streams;
import java.util.Optional;
import org.onlab.packet.Ethernet;
import org.onlab.packet.ICMP6;
import org.onlab.packet.IPacket;
import org.onlab.packet.IpAddress;
import org.onosproject.app.ApplicationState;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.Host;
import org.onosproject.net.flow.criteria.Criteria;
import org.onosproject.net.packet.PacketContext;
import org.onosproject.net.packet.PacketProcessor;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.pipeline.Copy;

/**
 * Keeps our copies from disabling ONOS's ACL application. That throws, and installs no rule, once any host has an IPv6
 * address. By itself ONOS learns none, but its host provider takes them from every packet-in, blocked or not.
 */
final class AclGuard {
    static final String ACL = "org.onosproject.acl";

    private final Onos onos;
    private final PacketProcessor processor = this::hideAddresses;
    private volatile boolean hiding;
    private volatile Optional<Warning> warning = Optional.empty();

    AclGuard(Onos onos) {
        this.onos = onos;
    }

    void start() {
        review();
        // Ahead of the host provider.
        onos.packets.addProcessor(processor, PacketProcessor.advisor(0));
    }

    void stop() {
        onos.packets.removeProcessor(processor);
    }

    /** To be called about once a second, on a thread that may block. */
    void review() {
        ApplicationId acl = onos.applications.getId(ACL);
        boolean active = acl != null && onos.applications.getState(acl) == ApplicationState.ACTIVE;
        // An application that has asked for IPv6 must get it whole.
        hiding = active && onos.packets.getRequests().stream().noneMatch(
                request -> request.selector().criteria().contains(Criteria.matchEthType(Ethernet.TYPE_IPV6)));
        warning = !active ? Optional.empty() : Streams.stream(onos.hosts.getHosts())
                .filter(host -> host.ipAddresses().stream().anyMatch(IpAddress::isIp6)).findFirst().map(this::warn);
    }

    Optional<Warning> warning() {
        return warning;
    }

    private Warning warn(Host host) {
        return WarningKind.ACL_DISABLED.warning(
                "ONOS's ACL application fails to install its rules while a host has an IPv6 address, as " + host.id()
                        + " has.",
                (hiding ? "Remove" : "Have no application request IPv6 packets, remove")
                        + " such hosts with host-remove, and post the ACL's rules again.");
    }

    /** Only the parsed frame changes, and the engine reads the bytes. */
    private void hideAddresses(PacketContext context) {
        if (!hiding || context.inPacket().cookie().flatMap(Copy::ofCookie).isEmpty()) {
            return;
        }
        for (IPacket layer = context.inPacket().parsed(); layer != null; layer = layer.getPayload()) {
            if (layer instanceof ICMP6) {
                layer.setPayload(null);
                context.block();
            }
        }
    }
}
