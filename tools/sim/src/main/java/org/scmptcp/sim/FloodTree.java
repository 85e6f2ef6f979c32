package org.scmptcp.sim;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/** Where floods go. Of a flooded frame's copies, only the one that nears its destination is followed. */
final class FloodTree {
    private final int switches;
    /** For each switch that has been asked for, the way toward it out of each other switch. */
    private final Map<Switch, SimPort[]> ways = new HashMap<>();

    FloodTree(int switches) {
        this.switches = switches;
    }

    void changed() {
        ways.clear();
    }

    /** The port by which one switch's floods reach another, or null if they do not. */
    SimPort toward(Switch from, Switch to) {
        return ways.computeIfAbsent(to, this::search)[from.index];
    }

    private SimPort[] search(Switch root) {
        SimPort[] bySwitch = new SimPort[switches];
        Queue<Switch> reached = new ArrayDeque<>(List.of(root));
        while (!reached.isEmpty()) {
            for (SimPort simPort : reached.remove().simPorts) {
                SimPort far = simPort.peer;
                if (far != null && far.owner != root && bySwitch[far.owner.index] == null
                        && simPort.floods() && far.floods()) {
                    bySwitch[far.owner.index] = far;
                    reached.add(far.owner);
                }
            }
        }
        return bySwitch;
    }
}
