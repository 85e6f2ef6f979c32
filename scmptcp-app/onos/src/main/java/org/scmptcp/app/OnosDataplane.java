package org.scmptcp.app;

import java.util.List;
import java.util.function.BiConsumer;
import org.scmptcp.app.pipeline.StandingRules;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;

/** Carries out the engine's decisions with ONOS's services, on the engine's thread. */
final class OnosDataplane implements Dataplane {
    private final BiConsumer<Port, byte[]> sender;
    private final IntentInstaller installer;
    private final StandingRules standing;

    OnosDataplane(BiConsumer<Port, byte[]> sender, IntentInstaller installer, StandingRules standing) {
        this.sender = sender;
        this.installer = installer;
        this.standing = standing;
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
    public void setPlainRules(Station station, List<Port> outPorts, List<Integer> distances) {
        standing.setPlainRules(station, outPorts, distances);
    }

    @Override
    public void setUp(SwitchSetup setup) {
        standing.setUp(setup);
    }

    @Override
    public void tearDown(String switchId) {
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
