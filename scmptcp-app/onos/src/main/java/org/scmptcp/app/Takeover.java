package org.scmptcp.app;

import java.util.List;
import java.util.Optional;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.net.host.HostService;
import org.scmptcp.api.Warning;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.settings.Mode;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;

/** Gives a new engine what the last one left: its connections, its hosts and its rules. */
final class Takeover {
    private static final long UNSEEN_HOST_MS = 600_000;

    private final Memory memory;
    private final EngineLoop loop;
    private final HostRecords hosts;
    private final RuleShield shield;
    private long startedAtMs;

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
        boolean hadRules = hosts.start() || !connections.isEmpty();
        if (restarted && hadRules && loop.ask(Engine::settings).get(Settings.MODE) == Mode.ACTIVE) {
            shield.raise();
        }
        loop.post((engine, nowMs) -> engine.recover(nowMs, connections, oldRules, restarted));
        startedAtMs = EngineLoop.nowMs();
    }

    /** To be called about once a second, and not on the engine's thread. */
    void check() {
        if (shield.isRaised() && !loop.ask(Engine::isRecovering)) {
            shield.lower();
        }
        if (EngineLoop.nowMs() - startedAtMs >= UNSEEN_HOST_MS) {
            hosts.forgetUnseen();
        }
    }

    void stop() {
        hosts.stop();
        shield.lower();
    }

    Optional<Warning> warning() {
        return memory.warning();
    }
}
