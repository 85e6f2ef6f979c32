package org.scmptcp.app;

import com.google.auto.value.AutoValue;
import java.util.List;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.topology.Port;

/** What streams between nodes, in batches. All but {@link #emit} are for the leader, and a follower refuses them. */
interface Traffic {
    void packets(List<Taken> packets);

    /** Sends packets out of switches that this node masters. */
    void emit(List<Carried> packets);

    void counters(List<RuleCount> counts);

    void sflow(List<Datagram> datagrams);

    /** A frame, and the port that it came by or is to leave by. */
    @AutoValue
    abstract class Carried {
        abstract String switchId();

        abstract long number();

        @SuppressWarnings("mutable") // Nobody changes it.
        abstract byte[] frame();

        Port port() {
            return Port.of(switchId(), number());
        }

        static Carried of(Port port, byte[] frame) {
            return new AutoValue_Traffic_Carried(port.switchId(), port.number(), frame);
        }
    }

    /** A packet that a switch has sent to its master. */
    @AutoValue
    abstract class Taken {
        abstract Packet.Kind kind();

        abstract Carried carried();

        Packet packet() {
            return Packet.of(kind(), carried().port(), carried().frame());
        }

        static Taken of(Packet packet) {
            return new AutoValue_Traffic_Taken(packet.kind(), Carried.of(packet.inPort(), packet.frame()));
        }
    }

    /** The bytes that a flow rule has matched, in all. */
    @AutoValue
    abstract class RuleCount {
        abstract long flowId();

        abstract long bytes();

        static RuleCount of(long flowId, long bytes) {
            return new AutoValue_Traffic_RuleCount(flowId, bytes);
        }
    }

    /** An sFlow datagram as it came, and the address that it came from. */
    @AutoValue
    abstract class Datagram {
        @SuppressWarnings("mutable") // Nobody changes it.
        abstract byte[] source();

        @SuppressWarnings("mutable") // Nobody changes it.
        abstract byte[] payload();

        static Datagram of(byte[] source, byte[] payload) {
            return new AutoValue_Traffic_Datagram(source, payload);
        }
    }
}
