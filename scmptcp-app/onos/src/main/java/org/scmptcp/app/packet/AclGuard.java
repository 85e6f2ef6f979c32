package org.scmptcp.app.packet;

import com.google.common.collect.Streams;
import java.util.Optional;
import org.onlab.packet.Ethernet;
import org.onlab.packet.ICMP6;
import org.onlab.packet.IPacket;
import org.onlab.packet.IpAddress;
import org.onosproject.app.ApplicationService;
import org.onosproject.app.ApplicationState;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.Host;
import org.onosproject.net.flow.criteria.Criteria;
import org.onosproject.net.host.HostService;
import org.onosproject.net.packet.PacketContext;
import org.onosproject.net.packet.PacketProcessor;
import org.onosproject.net.packet.PacketService;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.pipeline.Copy;
import org.scmptcp.app.runtime.Lifetime;

/**
 * Keeps our copies from disabling ONOS's ACL application. That throws, and installs no rule, once any host has an IPv6
 * address. By itself ONOS learns none, but its host provider takes them from every packet-in, blocked or not.
 */
public final class AclGuard {
    static final String ACL = "org.onosproject.acl";

    private final ApplicationService applications;
    private final PacketService packets;
    private final HostService hosts;
    private volatile boolean hiding;
    private volatile Optional<Warning> warning = Optional.empty();

    public AclGuard(ApplicationService applications, PacketService packets, HostService hosts) {
        this.applications = applications;
        this.packets = packets;
        this.hosts = hosts;
    }

    public void start(Lifetime lifetime) {
        review();
        // Ahead of the host provider.
        lifetime.process(packets, this::hideAddresses, PacketProcessor.advisor(0));
    }

    /** To be called about once a second, on a thread that may block. */
    public void review() {
        ApplicationId acl = applications.getId(ACL);
        boolean active = acl != null && applications.getState(acl) == ApplicationState.ACTIVE;
        // An application that has asked for IPv6 must get it whole.
        hiding = active && packets.getRequests().stream().noneMatch(
                request -> request.selector().criteria().contains(Criteria.matchEthType(Ethernet.TYPE_IPV6)));
        warning = !active ? Optional.empty() : Streams.stream(hosts.getHosts())
                .filter(host -> host.ipAddresses().stream().anyMatch(IpAddress::isIp6)).findFirst().map(this::warn);
    }

    public Optional<Warning> warning() {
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
