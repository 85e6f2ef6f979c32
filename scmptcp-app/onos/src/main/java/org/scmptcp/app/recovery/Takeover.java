package org.scmptcp.app.recovery;

import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.app.label.LabelRecords;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.HostKey;

/**
 * Gives a new engine what the last one left: its connections, its hosts, its labels and its rules.
 *
 * <p>After a restart of ONOS the switches have rules that ONOS does not know. The {@link RuleShield} keeps them while
 * the engine finds the network again and gives each recorded subflow its old route. Plain TCP has no record, and is
 * steered anew after a roll call. A node that takes over in a cluster needs no shield: it installs a subflow's rules
 * beside its predecessor's, and then withdraws those. Undelivered commands, events and counters are not recovered.
 */
public final class Takeover {
    private final ConnectionRecords connections;
    private final LabelRecords labels;
    private final HostRecords hosts;
    private final RuleShield shield;
    private final EngineLoop loop;

    public Takeover(ConnectionRecords connections, LabelRecords labels, HostRecords hosts, RuleShield shield,
            EngineLoop loop) {
        this.connections = connections;
        this.labels = labels;
        this.hosts = hosts;
        this.shield = shield;
        this.loop = loop;
    }

    /**
     * Comes after the settings, and before the network and its packets.
     *
     * @param restarted whether ONOS knows of no rule of ours
     */
    public void start(Lifetime lifetime, List<OldRules> oldRules, boolean restarted) {
        List<Connection> recalled = connections.recall();
        Map<String, Alphabet> alphabets = labels.alphabets();
        Map<HostKey, Integer> hostIds = labels.hostIds();
        loop.post((engine, nowMs) -> engine.recoverHostIds(nowMs, hostIds));
        // With no record, it is a first start, and there is nothing to wait for.
        boolean rulesAreLeft = (hosts.start(lifetime) || !recalled.isEmpty()) && (restarted || shield.isRaised())
                && loop.ask(Engine::settings).get(Settings.MODE) == Mode.ACTIVE;
        if (rulesAreLeft) {
            shield.raise();
        }
        loop.post((engine, nowMs) -> engine.recover(nowMs, recalled, oldRules, alphabets, rulesAreLeft));
    }

    /**
     * To be called about once a second, and not on the engine's thread.
     *
     * @param pending the standing rules that are yet to be confirmed. Until then the old ones carry the traffic.
     */
    public void check(IntSupplier pending) {
        if ((shield.isRaised() || hosts.hasUnseen())
                && loop.ask(engine -> !engine.isRecovering() && pending.getAsInt() == 0)) {
            shield.lower();
            hosts.forgetUnplugged(loop.ask(Engine::topology).hostPorts());
        }
    }
}
