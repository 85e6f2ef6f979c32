package org.scmptcp.engine;

import java.util.Set;
import java.util.TreeSet;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;

/** Has the switches name their unsteered flows now and then. One whose hosts are silent is left alone. */
final class RollCalls {
    private static final long PERIOD_MS = 2000L * SwitchSetup.ROLL_CALL_S;
    private static final long SWEEP_MS = 500;
    /** Less than this is keep-alives. */
    private static final double MIN_BPS = 4000;

    private final Context context;
    private final Setups setups;
    /** The switches that have sent a copy since their last roll call. */
    private final Set<String> heard = new TreeSet<>();
    /** Bounded by the network. */
    private final Recent<String, Boolean> called = new Recent<>(Integer.MAX_VALUE);
    private long nextSweepMs = Long.MIN_VALUE;

    RollCalls(Context context, Setups setups) {
        this.context = context;
        this.setups = setups;
    }

    void heard(Port inPort) {
        heard.add(inPort.switchId());
    }

    void tick() {
        if (context.nowMs() < nextSweepMs) {
            return;
        }
        nextSweepMs = context.nowMs() + SWEEP_MS;
        called.expire(context.nowMs() - PERIOD_MS);
        for (Port port : context.topology().hostPorts()) {
            // The counters may have stopped coming.
            LinkLoad load = context.load().access(port, port, Direction.FORWARD).get(0);
            if (load.measuredBps() >= MIN_BPS || load.ageMs(context.nowMs()) > 2 * PERIOD_MS) {
                heard(port);
            }
        }
        heard.removeIf(this::call);
    }

    /** Tells whether the switch is done with. */
    private boolean call(String switchId) {
        if (called.get(switchId).isPresent()) {
            return false;
        }
        if (setups.confirmed(switchId).filter(SwitchSetup::edge).isPresent()) {
            called.put(context.nowMs(), switchId, true);
            context.decide(dataplane -> dataplane.callRoll(switchId));
        }
        return true;
    }
}
