package org.scmptcp.sim;

import com.google.common.primitives.Ints;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;

/** A host's interface. */
final class Nic {
    private static final long FIRST_MAC = 0x020000000001L;
    private static final int FIRST_ADDRESS = 0x0a000001;

    final long mac;
    final Address address;
    /** Takes the segments that arrive. */
    final Consumer<Segment> host;
    /** The established ones that have an end here. */
    final Set<Subflow> subflows = new LinkedHashSet<>(2);
    /** An antenna's is that of its present or last contact, and null before the first. */
    SimPort simPort;
    /** Tells whether its host counts on its address. */
    boolean usable;
    int contactsEnded;

    Nic(int number, Consumer<Segment> host) {
        mac = FIRST_MAC + number;
        address = Address.of(Ints.toByteArray(FIRST_ADDRESS + number));
        this.host = host;
    }

    /** Gives it a link that works from the start. */
    void plugInto(SimPort first) {
        simPort = first;
        simPort.setResting(false);
        usable = true;
    }

    static int numberOf(Address address) {
        return Ints.fromByteArray(address.bytes()) - FIRST_ADDRESS;
    }

    boolean takes(Header header) {
        return header.dstMac == mac && !header.isLabel();
    }

    HostKey hostKey() {
        return HostKey.of(mac, Frame.UNTAGGED);
    }
}
