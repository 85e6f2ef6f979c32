package org.scmptcp.sim;

import java.util.ArrayList;
import java.util.List;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Tuple;

/** A switch. Its rules are in {@link Tables}. */
final class Switch {
    final String name;
    final int index;
    /** Numbered as in the lab, since the engine breaks ties by id. */
    final String id;
    final List<SimPort> simPorts = new ArrayList<>();
    /** Null while it has none, and so forwards nothing. */
    SwitchSetup setup;
    LabelTable labels;
    /** Those whose first half is under way. */
    int rollCalls;

    Switch(String name, int index) {
        this.name = name;
        this.index = index;
        id = String.format("of:%016x", index + 1);
    }

    SimPort addSimPort(SimLink out, SimLink in) {
        SimPort simPort = new SimPort(this, Port.of(id, simPorts.size() + 1), out, in);
        simPorts.add(simPort);
        return simPort;
    }

    SimPort simPort(long number) {
        return simPorts.get((int) number - 1);
    }

    /** Null takes its setup away. */
    void setUp(SwitchSetup next) {
        if (!hasAlphabetOf(next)) {
            labels = next == null ? null : new LabelTable(this, next.alphabet());
        }
        setup = next;
    }

    boolean hasAlphabetOf(SwitchSetup other) {
        return setup != null && other != null && setup.alphabet().equals(other.alphabet());
    }

    /** Tells whether it copies from a flow that one of its hosts sends. */
    boolean watches(Tuple tuple) {
        return setup != null && setup.edge() && setup.scope().contains(tuple);
    }
}
