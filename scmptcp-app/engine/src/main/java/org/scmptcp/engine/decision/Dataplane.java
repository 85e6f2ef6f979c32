package org.scmptcp.engine.decision;

import java.util.List;
import java.util.Set;
import org.scmptcp.engine.settings.Scope;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;

/**
 * Carries out decisions. In a switch, pinned rules outrank interception, and interception outranks plain rules. What
 * matches no rule goes to the engine, and so do ARP and neighbour discovery.
 */
public interface Dataplane {
    /** Sends a frame out of a port. */
    void send(Port port, byte[] frame);

    /** Installs pinned rules, and later tells the engine that the set was installed or has failed. */
    void install(long ruleSetId, List<Rule> rules);

    /** Removes a set in whatever state it is, and later tells the engine that it is gone. */
    void remove(long ruleSetId);

    /** Replaces a station's plain rules: on each port's switch, frames for the station leave by that port. */
    void setPlainRules(Station station, List<Port> outPorts);

    /** From now on, TCP in the scope that enters by one of the ports, and by no other, goes to the engine. */
    void intercept(Set<Port> ports, Scope scope);

    /** Replaces all detours. Pinned rules outrank them. Only the limits on sources cause any. */
    void setDetours(Set<Detour> detours);
}
