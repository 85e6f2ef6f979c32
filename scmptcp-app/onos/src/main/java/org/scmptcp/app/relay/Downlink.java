package org.scmptcp.app.relay;

import com.google.auto.value.AutoValue;
import java.util.List;
import org.scmptcp.engine.topology.Port;

/** What the leader streams to the master of a switch. */
public interface Downlink {
    void emit(List<PacketOut> packets);

    /** A frame, and the port that it is to leave by. */
    @AutoValue
    abstract class PacketOut {
        abstract Port port();

        @SuppressWarnings("mutable") // Nobody changes it.
        abstract byte[] frame();
    }
}
