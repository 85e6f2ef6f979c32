package org.scmptcp.engine.sflow;

import com.google.auto.value.AutoValue;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;

/** A switch whose sFlow is accepted, and how its agent names it and its ports. */
@AutoValue
public abstract class KnownSwitch {
    public abstract String switchId();

    /** The addresses by which its agent may name itself. */
    public abstract Set<Address> agents();

    /** The addresses that its datagrams may come from. */
    public abstract Set<Address> sources();

    /** The one sub-agent that speaks for it; if empty, any may. */
    public abstract Optional<Long> subAgent();

    public abstract Optional<Long> datapathId();

    /** Port numbers by ifIndex. If there are none, the agent's OpenFlow port records say which is which. */
    public abstract Map<Long, Long> ports();

    public static KnownSwitch of(String switchId, Set<Address> agents, Set<Address> sources, Optional<Long> subAgent,
            Optional<Long> datapathId, Map<Long, Long> ports) {
        return new AutoValue_KnownSwitch(
                switchId, Set.copyOf(agents), Set.copyOf(sources), subAgent, datapathId, Map.copyOf(ports));
    }

    Optional<Port> port(long ifIndex, Optional<OpenFlowPort> claimed) {
        Optional<Long> number = ports().isEmpty()
                ? claimed.filter(port -> datapathId().equals(Optional.of(port.datapathId()))).map(OpenFlowPort::number)
                : Optional.ofNullable(ports().get(ifIndex));
        return number.map(found -> Port.of(switchId(), found));
    }
}
