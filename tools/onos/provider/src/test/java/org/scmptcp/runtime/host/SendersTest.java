package org.scmptcp.runtime.host;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.onlab.packet.ARP;
import org.onlab.packet.Ethernet;
import org.onlab.packet.ICMP6;
import org.onlab.packet.IPacket;
import org.onlab.packet.IPv6;
import org.onlab.packet.IpAddress;
import org.onlab.packet.UDP;
import org.onlab.packet.ndp.NeighborAdvertisement;
import org.onlab.packet.ndp.NeighborSolicitation;

class SendersTest {
    private static final String UNICAST = "02:00:00:00:00:02";

    @Test
    void advertisementClaimsItsSourceAndItsTarget() {
        IPacket message = new NeighborAdvertisement().setTargetAddress(octets("fd00::1"));
        assertEquals(Optional.of(Set.of(IpAddress.valueOf("fe80::1"), IpAddress.valueOf("fd00::1"))),
                Senders.addresses(ipv6(UNICAST, "fe80::1", new ICMP6().setPayload(message))));
    }

    @Test
    void routedPacketShowsAHostButClaimsNoAddress() {
        assertEquals(Optional.of(Set.of()), Senders.addresses(ipv6(UNICAST, "2001:db8::1", new UDP())));
    }

    @Test
    void duplicateChecksAndMulticastShowNoHost() {
        IPacket solicitation = new ICMP6().setPayload(new NeighborSolicitation());
        assertEquals(Optional.empty(), Senders.addresses(ipv6("33:33:ff:00:00:01", "::", solicitation)));
        assertEquals(Optional.empty(), Senders.addresses(ipv6("33:33:00:00:00:fb", "fe80::1", new UDP())));
    }

    @Test
    void arpWithoutAUsableAddressClaimsNone() {
        for (byte[] address : new byte[][] {octets("0.0.0.0"), octets("169.254.1.1"), new byte[] {1, 2}}) {
            Ethernet frame = frame(UNICAST, Ethernet.TYPE_ARP, new ARP().setSenderProtocolAddress(address));
            assertEquals(Optional.of(Set.of()), Senders.addresses(frame));
        }
    }

    private static Ethernet ipv6(String dstMac, String src, IPacket payload) {
        return frame(dstMac, Ethernet.TYPE_IPV6, new IPv6().setSourceAddress(octets(src)).setPayload(payload));
    }

    private static Ethernet frame(String dstMac, short type, IPacket payload) {
        Ethernet frame = new Ethernet().setSourceMACAddress("02:00:00:00:00:01").setDestinationMACAddress(dstMac);
        frame.setEtherType(type).setPayload(payload);
        return frame;
    }

    private static byte[] octets(String address) {
        return IpAddress.valueOf(address).toOctets();
    }
}
