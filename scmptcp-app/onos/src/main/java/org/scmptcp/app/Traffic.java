package org.scmptcp.app;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.onosproject.net.flow.FlowEntry;
import org.scmptcp.app.pipeline.Probe;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.topology.Port;

/** What streams between nodes, in batches. All but {@link #emit} are for the leader, and a follower refuses them. */
interface Traffic {
    void packets(List<Taken> packets);

    /** Sends packets out of switches that this node masters. */
    void emit(List<Carried> packets);

    void counters(List<RuleCount> counts);

    void sflow(List<Datagram> datagrams);

    void filters(List<Filtered> switches);

    void probes(List<Probed> arrivals);

    /** All the filters for one switch's foreign rules. */
    @AutoValue
    abstract class Filtered {
        abstract String switchId();

        abstract List<Filter> filters();

        static Filtered of(String switchId, List<Filter> filters) {
            return new AutoValue_Traffic_Filtered(switchId, filters);
        }
    }

    /** A probe that has come in by a port. */
    @AutoValue
    abstract class Probed {
        abstract String switchId();

        abstract long number();

        abstract Probe probe();

        static Probed of(Port inPort, Probe probe) {
            return new AutoValue_Traffic_Probed(inPort.switchId(), inPort.number(), probe);
        }
    }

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

        /** By the switch's clock. */
        abstract long ageMs();

        static RuleCount of(FlowEntry entry) {
            return new AutoValue_Traffic_RuleCount(
                    entry.id().value(), entry.bytes(), entry.life(TimeUnit.MILLISECONDS));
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
