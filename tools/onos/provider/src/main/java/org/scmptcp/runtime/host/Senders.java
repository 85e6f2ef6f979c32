package org.scmptcp.runtime.host;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.onlab.packet.ARP;
import org.onlab.packet.Ethernet;
import org.onlab.packet.ICMP6;
import org.onlab.packet.IPacket;
import org.onlab.packet.IPv4;
import org.onlab.packet.IPv6;
import org.onlab.packet.IpAddress;
import org.onlab.packet.ipv6.IExtensionHeader;
import org.onlab.packet.ndp.NeighborAdvertisement;
import org.onlab.packet.ndp.NeighborSolicitation;
import org.onlab.packet.ndp.RouterAdvertisement;
import org.onlab.packet.ndp.RouterSolicitation;

/** What a frame reveals about the host that sent it. */
final class Senders {
    private Senders() {
    }

    /**
     * Returns the addresses that the sender claims as its own, or nothing if the frame does not show a host. Only ARP
     * and NDP claim any: the source of another packet may lie behind a router.
     */
    static Optional<Set<IpAddress>> addresses(Ethernet frame) {
        IPacket payload = frame.getPayload();
        if (frame.getSourceMAC().isMulticast() || frame.getSourceMAC().isBroadcast()) {
            return Optional.empty();
        }
        if (payload instanceof ARP && frame.getEtherType() == Ethernet.TYPE_ARP) {
            return Optional.of(usable(IpAddress.Version.INET, ((ARP) payload).getSenderProtocolAddress()));
        }
        if (payload instanceof IPv6) {
            return ofIpv6(frame, (IPv6) payload);
        }
        return payload instanceof IPv4 ? Optional.of(Set.of()) : Optional.empty();
    }

    private static Optional<Set<IpAddress>> ofIpv6(Ethernet frame, IPv6 packet) {
        IPacket inner = packet.getPayload();
        while (inner instanceof IExtensionHeader) {
            inner = inner.getPayload();
        }
        IPacket message = inner instanceof ICMP6 ? inner.getPayload() : null;
        if (message instanceof NeighborAdvertisement) {
            return Optional.of(usable(IpAddress.Version.INET6, packet.getSourceAddress(),
                    ((NeighborAdvertisement) message).getTargetAddress()));
        }
        if (message instanceof NeighborSolicitation || message instanceof RouterSolicitation
                || message instanceof RouterAdvertisement) {
            // Without a source it is a check for duplicates, by a host that is not on the network yet.
            return Optional.of(usable(IpAddress.Version.INET6, packet.getSourceAddress()))
                    .filter(addresses -> !addresses.isEmpty());
        }
        return frame.isMulticast() ? Optional.empty() : Optional.of(Set.of());
    }

    private static Set<IpAddress> usable(IpAddress.Version version, byte[]... addresses) {
        return Arrays.stream(addresses)
                .filter(octets -> octets.length == IpAddress.byteLength(version))
                .map(octets -> IpAddress.valueOf(version, octets))
                .filter(address -> !address.isZero() && !address.isSelfAssigned())
                .collect(Collectors.toSet());
    }
}
