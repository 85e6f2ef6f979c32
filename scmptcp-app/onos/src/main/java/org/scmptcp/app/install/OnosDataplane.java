package org.scmptcp.app.install;

import java.util.List;
import java.util.function.BiConsumer;
import org.scmptcp.app.label.LabelRecords;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;

/** Carries out the engine's decisions with ONOS's services, on the engine's thread. */
public final class OnosDataplane implements Dataplane {
    private final BiConsumer<Port, byte[]> sender;
    private final IntentInstaller installer;
    private final StandingRules standing;
    private final LabelRecords labels;

    public OnosDataplane(BiConsumer<Port, byte[]> sender, IntentInstaller installer, StandingRules standing,
            LabelRecords labels) {
        this.sender = sender;
        this.installer = installer;
        this.standing = standing;
        this.labels = labels;
    }

    @Override
    public void send(Port port, byte[] frame) {
        sender.accept(port, frame);
    }

    @Override
    public void install(long ruleSetId, List<Rule> rules) {
        installer.install(ruleSetId, rules);
    }

    @Override
    public void remove(long ruleSetId) {
        installer.remove(ruleSetId);
    }

    @Override
    public void replace(long oldSetId, long ruleSetId, List<Rule> rules) {
        installer.replace(oldSetId, ruleSetId, rules);
    }

    @Override
    public void setPlainRules(HostKey host, List<PlainRule> rules) {
        labels.follow(host, rules);
        standing.setPlainRules(host, rules);
    }

    @Override
    public void setUp(SwitchSetup setup) {
        labels.put(setup.switchId(), setup.alphabet());
        standing.setUp(setup);
    }

    @Override
    public void tearDown(String switchId) {
        labels.unlink(switchId);
        standing.tearDown(switchId);
    }

    @Override
    public void hold(Hold hold) {
        standing.hold(hold);
    }

    @Override
    public void callRoll(String switchId) {
        standing.callRoll(switchId);
    }
}
