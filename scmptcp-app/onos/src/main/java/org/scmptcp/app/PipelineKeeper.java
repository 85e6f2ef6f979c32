package org.scmptcp.app;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.onosproject.cluster.NodeId;
import org.onosproject.mastership.MastershipEvent;
import org.onosproject.mastership.MastershipListener;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceEvent;
import org.onosproject.net.device.DeviceListener;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.openflow.controller.Dpid;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.pipeline.FlowRules;
import org.scmptcp.app.pipeline.Meters;
import org.scmptcp.app.pipeline.StandingRules;
import org.scmptcp.app.pipeline.Table;
import org.scmptcp.engine.decision.SwitchSetup;

/** Runs a term's {@link StandingRules} and {@link Meters}, between the engine and ONOS's events. */
final class PipelineKeeper implements StandingRules.Owner {
    private static final long STEP_MS = 250;
    private static final long ALL_METERS = 0xffff_ffffL;
    private static final int MAX_NAMED = 5;

    final StandingRules rules;

    private final Member member;
    private final Onos onos;
    private final Mandate mandate;
    private final EngineLoop loop;
    private final AlphabetRecords alphabets;
    private final FilterKeeper filters;
    private final LinkProber prober;
    private final Meters meters;
    private final TableProbe probe;
    private final Chores ruleThread;
    private final Chores meterThread;
    private final DeviceListener deviceListener = this::deviceEvent;
    private final MastershipListener mastershipListener = this::mastershipEvent;
    private volatile boolean stopped;

    PipelineKeeper(Member member, Mandate mandate, EngineLoop loop, AlphabetRecords alphabets, FilterKeeper filters,
            LinkProber prober) {
        this.member = member;
        this.mandate = mandate;
        this.loop = loop;
        this.alphabets = alphabets;
        this.filters = filters;
        this.prober = prober;
        onos = member.onos;
        meters = new Meters(member.appId, onos.meters, this::mayChange, this::pollMeters, EngineLoop::nowMs);
        rules = new StandingRules(member.appId, onos.flowRules, member.driver, meters, this, EngineLoop::nowMs);
        probe = new TableProbe(new FlowRules(member.appId, 0), onos.flowRules, onos.devices, loop);
        ruleThread = new Chores("rules", 1, member.faults);
        meterThread = new Chores("meters", 1, member.faults);
    }

    void start() {
        // Release 0.1.0 made them in no node's name, and they outlast it if it was not deactivated.
        onos.packets.getRequests().stream().filter(request -> request.appId().equals(member.appId))
                .forEach(onos.packetStore::cancelPackets);
        onos.devices.addListener(deviceListener);
        onos.mastership.addListener(mastershipListener);
        onos.devices.getAvailableDevices().forEach(device -> rules.audit(device.id()));
        ruleThread.every(STEP_MS, this::step);
        meterThread.every(STEP_MS, meters::step);
        loop.every(STEP_MS, () -> loop.handle((engine, nowMs) -> {
            if (!engine.isRecovering()) {
                rules.allowSweep();
            }
            return List.of();
        }));
        loop.every(LinkProber.STEP_MS, () -> loop.handle((engine, nowMs) -> {
            prober.step(engine, nowMs);
            return List.of();
        }));
    }

    /** The rules stay as they are. */
    void stop() {
        stopped = true;
        onos.devices.removeListener(deviceListener);
        onos.mastership.removeListener(mastershipListener);
        ruleThread.stop();
        meterThread.stop();
    }

    /** For the application's deactivation, after the stop or without a start. */
    void withdraw() {
        member.parting.apply();
        meters.withdrawAll();
    }

    List<Warning> warnings() {
        List<Warning> found = new ArrayList<>();
        Map<DeviceId, String> reasons = rules.notCopying();
        new TreeSet<>(reasons.values()).forEach(reason -> found.add(WarningKind.CANNOT_COPY.warning(
                "No handshakes are copied at " + names(Maps.filterValues(reasons, reason::equals).keySet()) + ", since "
                        + reason + ". Hosts there are forwarded, but their MPTCP is not grouped or steered.")));
        Set<DeviceId> refusing = rules.refusing();
        if (!refusing.isEmpty()) {
            found.add(WarningKind.PIPELINE_REFUSED.warning(
                    "The forwarding rules are not confirmed by " + names(refusing) + ", so traffic may stop there.",
                    "A switch needs OpenFlow 1.3 with metadata, and room in its tables up to number " + Table.COPY.id()
                            + ". ONOS's log has its answers."));
        }
        return found;
    }

    private static String names(Set<DeviceId> devices) {
        return devices.stream().map(DeviceId::toString).sorted().limit(MAX_NAMED).collect(joining(", "))
                + (devices.size() > MAX_NAMED ? " and " + (devices.size() - MAX_NAMED) + " more" : "");
    }

    /** By way of the engine's thread, so that one round gets all that an event decides. */
    @Override
    public void wake() {
        loop.run(() -> ruleThread.execute(this::step));
    }

    @Override
    public boolean mayChange(DeviceId device) {
        return !stopped && mandate.isValid() && onos.devices.isAvailable(device);
    }

    @Override
    public boolean isServed(DeviceId device) {
        if (!member.isClustered()) {
            return true;
        }
        NodeId master = onos.mastership.getMasterFor(device);
        return master != null && member.election.candidates().contains(master);
    }

    @Override
    public boolean isBehind() {
        return loop.isBehind();
    }

    @Override
    public void confirmed(SwitchSetup setup) {
        loop.post((engine, nowMs) -> {
            prober.follow(setup.switchId(), setup.alphabet().links(), nowMs);
            return engine.switchSetUp(nowMs, setup);
        });
    }

    @Override
    public void refused(List<FlowRule> refused) {
        loop.run(() -> probe.examine(refused));
    }

    private void deviceEvent(DeviceEvent event) {
        if (event.type() == DeviceEvent.Type.DEVICE_ADDED
                || event.type() == DeviceEvent.Type.DEVICE_AVAILABILITY_CHANGED) {
            meters.doubt(event.subject().id());
            rules.audit(event.subject().id());
        } else if (event.type() == DeviceEvent.Type.DEVICE_REMOVED) {
            String id = event.subject().id().toString();
            alphabets.forget(id);
            filters.forget(id);
            loop.run(() -> prober.follow(id, Set.of(), EngineLoop.nowMs()));
            meterThread.execute(() -> meters.purge(event.subject().id()));
        }
    }

    private void mastershipEvent(MastershipEvent event) {
        if (event.type() == MastershipEvent.Type.MASTER_CHANGED) {
            rules.audit(event.subject());
        }
    }

    private void step() {
        if (mandate.isValid()) {
            rules.step();
        }
    }

    /** ONOS's provider takes up the answer. Only a master may ask, so other nodes' switches wait for their poll. */
    private void pollMeters(DeviceId device) {
        OpenFlowSwitch target = onos.openFlow.getMasterSwitch(Dpid.dpid(device.uri()));
        if (target != null) {
            target.sendMsg(target.factory().buildMeterStatsRequest().setMeterId(ALL_METERS).build());
        }
    }
}
