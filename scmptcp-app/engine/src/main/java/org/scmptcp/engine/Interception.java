package org.scmptcp.engine;

import java.util.Set;
import org.scmptcp.engine.settings.Scope;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Port;

/** Decides where TCP is intercepted: at every host port, unless the engine cannot take more flows. */
final class Interception {
    private static final long OVERLOAD_PAUSE_MS = 5000;
    /** A full table must fall to this share before interception resumes, or its rules would flap. */
    private static final double RESUME_SHARE = 0.9;

    private final Context context;
    private final FlowTable flows;
    private long pausedUntilMs = Long.MIN_VALUE;
    private boolean on = true;

    Interception(Context context, FlowTable flows) {
        this.context = context;
        this.flows = flows;
    }

    boolean isOn() {
        return on;
    }

    void overloaded() {
        pausedUntilMs = context.nowMs() + OVERLOAD_PAUSE_MS;
        tick();
    }

    void tick() {
        boolean room = flows.size() < context.setting(Settings.MAX_FLOWS) * (on ? 1 : RESUME_SHARE);
        if (on != (room && context.nowMs() >= pausedUntilMs)) {
            on = !on;
            if (!on) {
                context.count(Counter.OVERLOAD);
            }
            announce();
        }
    }

    void announce() {
        Set<Port> ports = on ? context.topology().hostPorts() : Set.of();
        Scope scope = context.settings().scope();
        context.decide(dataplane -> dataplane.intercept(ports, scope));
    }
}
