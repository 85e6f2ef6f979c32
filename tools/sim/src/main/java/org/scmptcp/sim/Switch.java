package org.scmptcp.sim;

import java.util.ArrayList;
import java.util.List;
import org.scmptcp.engine.topology.Port;

/** A switch. Its rules are in {@link Tables}. */
final class Switch {
    final String name;
    final int index;
    /** Numbered as in the lab, since the engine breaks ties by id. */
    final String id;
    final List<Jack> jacks = new ArrayList<>();

    Switch(String name, int index) {
        this.name = name;
        this.index = index;
        id = String.format("of:%016x", index + 1);
    }

    Jack addJack(Channel out, Channel in) {
        Jack jack = new Jack(this, Port.of(id, jacks.size() + 1), out, in);
        jacks.add(jack);
        return jack;
    }
}
