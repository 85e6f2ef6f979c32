package org.scmptcp.engine.pipeline;

import java.util.Set;
import java.util.TreeSet;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.BoundedTable;

/** Has the switches name their unsteered flows now and then. One whose hosts are silent is left alone. */
public final class RollCalls {
    private static final long PERIOD_MS = 2000L * SwitchSetup.ROLL_CALL_S;
    private static final long SWEEP_MS = 500;
    /** Less than this is keep-alives. */
    private static final double MIN_BPS = 4000;

    private final Environment env;
    private final Network network;
    private final SwitchSetups setups;
    /** The switches that have sent a copy since their last roll call. */
    private final Set<String> heard = new TreeSet<>();
    /** Bounded by the network. */
    private final BoundedTable<String, Boolean> called;

    public RollCalls(Environment env, Network network, SwitchSetups setups) {
        this.env = env;
        this.network = network;
        this.setups = setups;
        called = env.table(Integer.MAX_VALUE);
        env.every(SWEEP_MS, this::sweep);
    }

    public void heard(Port inPort) {
        heard.add(inPort.switchId());
    }

    private void sweep() {
        called.expire(PERIOD_MS);
        for (Port port : network.topology().hostPorts()) {
            // The counters may have stopped coming.
            LinkLoad load = network.load().access(port, port, Direction.FORWARD).get(0);
            if (load.measuredBps() >= MIN_BPS || load.ageMs(env.nowMs()) > 2 * PERIOD_MS) {
                heard(port);
            }
        }
        heard.removeIf(this::call);
    }

    /** Tells whether the switch is done with. */
    private boolean call(String switchId) {
        if (called.contains(switchId)) {
            return false;
        }
        if (setups.confirmed(switchId).filter(SwitchSetup::edge).isPresent()) {
            called.put(switchId, true);
            env.decide(dataplane -> dataplane.callRoll(switchId));
        }
        return true;
    }
}
