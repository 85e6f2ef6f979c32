package org.scmptcp.engine.fake;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** A host's interface, with all that it received. */
public final class Nic {
    public final long mac;
    public final Address address;
    public final int vlan;
    public final List<byte[]> received = new ArrayList<>();
    /** The switches that each received frame crossed. */
    public final List<List<String>> paths = new ArrayList<>();
    public Port port;
    /** Gets each TCP segment that is addressed to it, if it is set. */
    public Consumer<Segment> listener;

    Nic(long mac, Address address, int vlan, Port port) {
        this.mac = mac;
        this.address = address;
        this.vlan = vlan;
        this.port = port;
    }

    void receive(byte[] frame, List<String> path) {
        received.add(frame);
        paths.add(path);
        if (listener != null && Frames.isTcp(frame)) {
            Segment segment = Frames.segment(frame);
            if (segment.frame().dstMac() == mac) {
                listener.accept(segment);
            }
        }
    }

    public Ends to(Nic other, int srcPort, int dstPort) {
        return Ends.of(Tuple.of(vlan, address, srcPort, other.address, dstPort), mac, other.mac);
    }

    public Ends udpTo(Nic other, int srcPort, int dstPort) {
        return Ends.of(Tuple.of(Tuple.UDP, vlan, address, srcPort, other.address, dstPort), mac, other.mac);
    }

    /** Its ports are 0, so it is never copied. */
    public byte[] datagramTo(Nic other) {
        return Frames.ip(to(other, 0, 0), 17, new byte[20]);
    }

    public HostKey hostKey() {
        return HostKey.of(mac, vlan);
    }

    public byte[] last() {
        return Iterables.getLast(received);
    }

    public List<String> lastPath() {
        return Iterables.getLast(paths);
    }
}
