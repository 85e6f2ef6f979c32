package org.scmptcp.sim;

import com.google.common.primitives.Ints;
import java.util.function.Consumer;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Segment;

/** A host's interface. */
final class Nic {
    private static final long FIRST_MAC = 0x020000000001L;
    private static final int FIRST_ADDRESS = 0x0a000001;

    final long mac;
    final Address address;
    final Jack jack;
    /** Takes the segments that arrive. */
    final Consumer<Segment> host;

    Nic(int number, Jack jack, Consumer<Segment> host) {
        mac = FIRST_MAC + number;
        address = Address.of(Ints.toByteArray(FIRST_ADDRESS + number));
        this.jack = jack;
        this.host = host;
    }
}
