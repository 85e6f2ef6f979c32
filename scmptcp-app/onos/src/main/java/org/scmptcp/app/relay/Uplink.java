package org.scmptcp.app.relay;

import com.google.auto.value.AutoValue;
import java.util.List;
import org.scmptcp.app.install.RuleCount;
import org.scmptcp.app.pipeline.Probe;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;

/** What followers stream to the leader, in batches. A node that does not lead refuses it. */
public interface Uplink {
    void packets(List<Packet> packets);

    void counters(List<RuleCount> counts);

    void sflow(List<Datagram> datagrams);

    /** Each with all the filters for one switch's foreign rules. */
    void filters(List<SwitchFilters> switches);

    void probes(List<ProbeArrival> arrivals);

    /** Of one switch. */
    @AutoValue
    abstract class SwitchFilters {
        abstract String switchId();

        abstract List<Filter> filters();
    }

    /** A probe that has come in by a port. */
    @AutoValue
    abstract class ProbeArrival {
        abstract Port inPort();

        abstract Probe probe();
    }

    /** An sFlow datagram as it came, and the address that it came from. */
    @AutoValue
    abstract class Datagram {
        abstract Address source();

        @SuppressWarnings("mutable") // Nobody changes it.
        abstract byte[] payload();
    }
}
