package org.scmptcp.engine.store;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.FlowPacket;
import org.scmptcp.engine.wire.Tuple;

/** The two ends of a flow, as its first packet named them. */
@AutoValue
public abstract class Ends {
    public abstract Tuple tuple();

    public abstract long srcMac();

    public abstract long dstMac();

    public static Ends of(Tuple tuple, long srcMac, long dstMac) {
        return new AutoValue_Ends(tuple, srcMac, dstMac);
    }

    public static Ends of(FlowPacket packet) {
        return of(packet.tuple().compact(), packet.frame().srcMac(), packet.frame().dstMac());
    }

    /** The host that sends in a direction. */
    public HostKey hostKey(Direction direction) {
        return HostKey.of(direction == Direction.FORWARD ? srcMac() : dstMac(), tuple().vlan());
    }

    public Ends toward(Direction direction) {
        return direction == Direction.FORWARD ? this : of(tuple().reversed(), dstMac(), srcMac());
    }

    /**
     * The direction in which a packet travels on this flow, or nothing if it is on another.
     *
     * <p>The tuple is not enough: a flow that a router sends back into the network crosses it twice, as two flows.
     * Nor need both MAC addresses agree, since a VRRP router is sent to at one address and answers from another.
     * But a packet for another host elsewhere, such as a second gateway, cannot take this route.
     *
     * @param outPort where the segment's destination is, if that is known
     */
    public Optional<Direction> directionOf(FlowPacket packet, Port inPort, Optional<Port> outPort, Route route) {
        for (Direction direction : Direction.values()) {
            Ends ends = toward(direction);
            boolean forward = direction == Direction.FORWARD;
            boolean sameSrc = ends.srcMac() == packet.frame().srcMac();
            boolean sameDst = ends.dstMac() == packet.frame().dstMac();
            if (ends.tuple().equals(packet.tuple()) && (sameDst
                    ? sameSrc || inPort.equals(forward ? route.source() : route.target())
                    : sameSrc && outPort.map((forward ? route.target() : route.source())::equals).orElse(true))) {
                return Optional.of(direction);
            }
        }
        return Optional.empty();
    }
}
