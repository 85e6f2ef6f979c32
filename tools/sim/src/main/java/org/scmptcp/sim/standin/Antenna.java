package org.scmptcp.sim.standin;

import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Ints;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.sim.Timeline;

/** A site's interface. Its addresses stay, while it has carrier at one switch after another. */
final class Antenna {
    private static final int FIRST_ADDRESS = 0x0a000001;
    private static final long BROADCAST = 0xffff_ffff_ffffL;
    /** An ARP request for IPv4 over Ethernet, up to its addresses. */
    private static final long REQUEST = 0x0001_0800_0604_0001L;
    private static final long[] ANNOUNCE_US = {0, Timeline.ms(200), Timeline.seconds(1)};

    final long mac;
    final Address address;
    final int addressId;
    /** Null while it has no carrier. */
    Port port;
    private final Stage stage;

    Antenna(Stage stage, int number, Script.Antenna script) {
        this.stage = stage;
        mac = script.mac;
        addressId = script.addressId;
        address = Address.of(Ints.toByteArray(FIRST_ADDRESS + number));
        stage.macs.put((long) FIRST_ADDRESS + number, mac);
    }

    /** Sends gratuitous ARPs, as a terminal would. */
    void announce() {
        ByteBuffer arp = Packet.putMac(Packet.putMac(ByteBuffer.allocate(60), BROADCAST), mac);
        Packet.putMac(arp.putChar((char) Packet.ARP).putLong(REQUEST), mac).put(address.bytes());
        Packet.putMac(arp, 0).put(address.bytes());
        for (long delayUs : ANNOUNCE_US) {
            stage.time.after(delayUs, () -> send(arp.array(), null));
        }
    }

    void send(byte[] frame, Trace trace) {
        if (port != null) {
            stage.enter(port, new Packet(frame, trace));
        }
    }

    void receive(Packet packet) {
        if (!packet.isTcp()) {
            return;
        }
        if (packet.get(Packet.VLAN_VID) != 0
                || !stage.isAntenna(packet.get(Packet.IPV4_SRC), packet.get(Packet.ETH_SRC))
                || !stage.isAntenna(packet.get(Packet.IPV4_DST), packet.get(Packet.ETH_DST))) {
            System.err.printf("Altered on its way to %s: %s%n", address, BaseEncoding.base16().encode(packet.bytes()));
            stage.count(Stage.Event.ALTERED);
        } else if (packet.get(Packet.ETH_DST) == mac && packet.trace != null) {
            packet.trace.arrived = true;
            packet.trace.hops = packet.hops;
        } else if (packet.get(Packet.ETH_DST) == mac) {
            try {
                Segment segment = Segment.parse(Frame.parse(packet.bytes())).orElseThrow();
                Optional.ofNullable(stage.sockets.get(segment.tuple())).ifPresent(each -> each.take(this, segment));
            } catch (DefectException e) {
                stage.count(Stage.Event.ALTERED);
            }
        }
    }
}
