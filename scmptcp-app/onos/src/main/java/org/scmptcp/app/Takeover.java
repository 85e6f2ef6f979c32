package org.scmptcp.app;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntSupplier;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.net.HostId;
import org.onosproject.net.host.HostService;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.api.Warning;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Station;

/** Gives a new engine what the last one left: its connections, its hosts and its rules. */
final class Takeover {
    private final Memory memory;
    private final EngineLoop loop;
    private final HostRecords hosts;
    private final RuleShield shield;

    Takeover(Memory memory, HostService hostService, ComponentConfigService configs, EngineLoop loop) {
        this.memory = memory;
        this.loop = loop;
        hosts = new HostRecords(memory.records(), hostService, loop);
        shield = new RuleShield(configs, memory.records());
    }

    /**
     * Comes after the settings, and before the network and its packets.
     *
     * @param restarted whether ONOS knows of no rule of ours
     */
    void start(List<OldRules> oldRules, boolean restarted) {
        List<Connection> connections = memory.recall();
        Map<String, Alphabet> alphabets = memory.alphabets().recall();
        Map<Station, Integer> stationIds = memory.stationIds().recall();
        loop.post((engine, nowMs) -> engine.recoverStationIds(nowMs, stationIds));
        // With no record, it is a first start, and there is nothing to wait for.
        boolean rulesAreLeft = (hosts.start() || !connections.isEmpty()) && (restarted || shield.isRaised())
                && loop.ask(Engine::settings).get(Settings.MODE) == Mode.ACTIVE;
        if (rulesAreLeft) {
            shield.raise();
        }
        loop.post((engine, nowMs) -> engine.recover(nowMs, connections, oldRules, alphabets, rulesAreLeft));
    }

    /** Tells whether the host is among those that came first to its port. */
    boolean remembers(HostId id) {
        return hosts.has(id);
    }

    /**
     * To be called about once a second, and not on the engine's thread.
     *
     * @param pending the standing rules that are yet to be confirmed. Until then the old ones carry the traffic.
     */
    void check(IntSupplier pending) {
        if ((shield.isRaised() || hosts.hasUnseen())
                && loop.ask(engine -> !engine.isRecovering() && pending.getAsInt() == 0)) {
            shield.lower();
            hosts.forgetUnplugged(loop.ask(Engine::topology).hostPorts());
        }
    }

    /** The shield stays, since the successor needs it, and lowers it. */
    void handOver() {
        hosts.stop();
    }

    void stop() {
        hosts.stop();
        shield.lower();
    }

    boolean isShielding() {
        return shield.isRaised();
    }

    Optional<Warning> warning() {
        return memory.warning();
    }
}
