package org.scmptcp.app.install;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.onosproject.core.ApplicationId;
import org.onosproject.mastership.MastershipEvent;
import org.onosproject.mastership.MastershipService;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceEvent;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.meter.MeterService;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.cluster.LeaderElection;
import org.scmptcp.app.cluster.LeaderLease;
import org.scmptcp.app.driver.OvsDriver;
import org.scmptcp.app.label.LinkProber;
import org.scmptcp.app.pipeline.SteeredRules;
import org.scmptcp.app.pipeline.Table;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.app.runtime.Worker;
import org.scmptcp.app.topology.LocalSwitches;
import org.scmptcp.engine.decision.SwitchSetup;

/** Runs a term's {@link StandingRules} and {@link Meters}, between the engine and ONOS's events. */
public final class PipelineManager implements StandingRules.Owner {
    private static final long STEP_MS = 250;
    private static final long ALL_METERS = 0xffff_ffffL;
    private static final int MAX_NAMED = 5;

    public final StandingRules rules;

    private final DeviceService devices;
    private final MastershipService mastership;
    private final LeaderElection election;
    private final LeaderLease lease;
    private final EngineLoop loop;
    private final LinkProber prober;
    private final Meters meters;
    private final TableProbe probe;
    private final Lifetime lifetime;
    private final Worker ruleThread;
    private final Worker meterThread;
    private volatile boolean stopped;

    public PipelineManager(ApplicationId appId, FlowRuleService flowRules, MeterService meterService,
            DeviceService devices, MastershipService mastership, LocalSwitches switches, OvsDriver driver,
            LeaderElection election, LeaderLease lease, EngineLoop loop, LinkProber prober, Lifetime lifetime) {
        this.devices = devices;
        this.mastership = mastership;
        this.election = election;
        this.lease = lease;
        this.loop = loop;
        this.prober = prober;
        meters = new Meters(appId, meterService, this::mayChange, device -> switches.request(
                device, factory -> factory.buildMeterStatsRequest().setMeterId(ALL_METERS).build()), Time::nowMs);
        rules = new StandingRules(appId, flowRules, driver, meters, this, Time::nowMs);
        probe = new TableProbe(new SteeredRules(appId, 0), flowRules, devices, loop);
        this.lifetime = lifetime;
        // Already now, since the engine may decide before the start.
        meterThread = lifetime.worker("meters", 1);
        ruleThread = lifetime.worker("rules", 1);
        lifetime.onStop(() -> stopped = true);
    }

    /** The rules stay after the lifetime. */
    public void start() {
        lifetime.listen(devices, this::deviceEvent);
        lifetime.listen(mastership, event -> {
            if (event.type() == MastershipEvent.Type.MASTER_CHANGED) {
                rules.audit(event.subject());
            }
        });
        devices.getAvailableDevices().forEach(device -> rules.audit(device.id()));
        ruleThread.every(STEP_MS, this::step);
        meterThread.every(STEP_MS, meters::step);
        loop.poll(STEP_MS, (engine, nowMs) -> {
            if (!engine.isRecovering()) {
                rules.allowSweep();
            }
        });
    }

    /** For the application's deactivation, once no rule uses them. */
    public void withdrawMeters() {
        meters.withdrawAll();
    }

    public List<Warning> warnings() {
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

    /** By way of the engine's thread, so that one update gets all that an event decides. */
    @Override
    public void wake() {
        loop.run(() -> ruleThread.execute(this::step));
    }

    @Override
    public boolean mayChange(DeviceId device) {
        return !stopped && lease.isValid() && devices.isAvailable(device);
    }

    @Override
    public boolean isServed(DeviceId device) {
        return !election.isClustered() || election.isCandidate(mastership.getMasterFor(device));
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
            meterThread.execute(() -> meters.purge(event.subject().id()));
        }
    }

    private void step() {
        if (lease.isValid()) {
            rules.step();
        }
    }
}
