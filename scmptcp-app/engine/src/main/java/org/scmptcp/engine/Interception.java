package org.scmptcp.engine;

import com.google.common.collect.Sets;
import java.util.Set;
import org.scmptcp.engine.operate.Event;
import org.scmptcp.engine.settings.Scope;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Port;

/** Decides where TCP is intercepted: at the host ports that are not spared, unless the engine is overloaded. */
final class Interception {
    private static final long OVERLOAD_PAUSE_MS = 5000;
    /** A full table must fall to this share before interception resumes, or its rules would flap. */
    private static final double RESUME_SHARE = 0.9;

    private final Context context;
    private final FlowTable flows;
    private long pausedUntilMs = Long.MIN_VALUE;
    private String pauseCause;
    private Set<Port> sparedPorts = Set.of();
    private Set<String> sparedSwitches = Set.of();
    private boolean on = true;
    private boolean heldBack;
    private long resumedAtMs = Long.MIN_VALUE / 2;

    Interception(Context context, FlowTable flows) {
        this.context = context;
        this.flows = flows;
    }

    boolean isOn() {
        return on && !heldBack;
    }

    boolean isHeldBack() {
        return heldBack;
    }

    /** For as long as the switches' old rules know the network better than the engine does. It is no overload. */
    void holdBack(boolean held) {
        if (held != heldBack) {
            heldBack = held;
            announce();
        }
    }

    /** When the last pause ended. */
    long resumedAtMs() {
        return resumedAtMs;
    }

    boolean covers(Port port) {
        return isOn() && !isSpared(port);
    }

    void sparePorts(Set<Port> ports) {
        if (!ports.equals(sparedPorts)) {
            sparedPorts = ports;
            announce();
        }
    }

    void spareSwitches(Set<String> switchIds) {
        sparedSwitches = switchIds;
        announce();
    }

    private boolean isSpared(Port port) {
        return sparedPorts.contains(port) || sparedSwitches.contains(port.switchId());
    }

    void overloaded() {
        pause("Packets come faster than they are handled");
    }

    void pause(String cause) {
        pauseCause = cause;
        pausedUntilMs = context.nowMs() + OVERLOAD_PAUSE_MS;
        tick();
    }

    void tick() {
        boolean room = flows.size() < context.setting(Settings.MAX_FLOWS) * (on ? 1 : RESUME_SHARE);
        if (on != (room && context.nowMs() >= pausedUntilMs)) {
            on = !on;
            if (!on) {
                context.count(Counter.OVERLOAD);
                String cause = room ? pauseCause : "There are maxFlows flows";
                context.journal.ofPlace(
                        Event.Kind.OVERLOAD_BEGAN, null, () -> cause + ", so new TCP takes plain routes.");
            } else {
                resumedAtMs = context.nowMs();
                context.journal.ofPlace(Event.Kind.OVERLOAD_ENDED, null, () -> "New TCP is intercepted again.");
            }
            announce();
        }
    }

    /** An antenna's first join would outrun a rule that was installed only once its port had come up. */
    private Set<Port> ports() {
        Set<Port> awaiting = Sets.filter(context.topology().downPorts(), context.schedule::mayGetAntenna);
        return awaiting.isEmpty()
                ? context.topology().hostPorts() : Sets.union(context.topology().hostPorts(), awaiting).immutableCopy();
    }

    void announce() {
        Set<Port> all = isOn() && !context.isObserving() ? ports() : Set.of();
        Set<Port> ports = sparedPorts.isEmpty() && sparedSwitches.isEmpty()
                ? all : Set.copyOf(Sets.filter(all, port -> !isSpared(port)));
        Scope scope = context.settings().scope();
        context.decide(dataplane -> dataplane.intercept(ports, scope));
    }
}
