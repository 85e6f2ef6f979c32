package org.scmptcp.app;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.onosproject.net.device.DeviceEvent;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Warning;
import org.scmptcp.app.audit.WarningRecorder;
import org.scmptcp.app.classes.ClassManager;
import org.scmptcp.app.cluster.LeaderLease;
import org.scmptcp.app.cluster.LeaderLifecycle;
import org.scmptcp.app.cluster.LeaderLifecycle.Ending;
import org.scmptcp.app.install.DeactivationRules;
import org.scmptcp.app.install.IntentInstaller;
import org.scmptcp.app.install.OnosDataplane;
import org.scmptcp.app.install.OrphanSweeper;
import org.scmptcp.app.install.PipelineManager;
import org.scmptcp.app.label.FilterStore;
import org.scmptcp.app.label.LabelRecords;
import org.scmptcp.app.label.LinkProber;
import org.scmptcp.app.pipeline.SteeredRules;
import org.scmptcp.app.plan.KnownNetwork;
import org.scmptcp.app.plan.PlanManager;
import org.scmptcp.app.recovery.ConnectionRecords;
import org.scmptcp.app.recovery.HostRecords;
import org.scmptcp.app.recovery.RuleShield;
import org.scmptcp.app.recovery.Takeover;
import org.scmptcp.app.relay.Uplink;
import org.scmptcp.app.relay.UplinkReceiver;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.app.runtime.Worker;
import org.scmptcp.app.service.EngineAccess;
import org.scmptcp.app.service.EventFeed;
import org.scmptcp.app.service.LeaderService;
import org.scmptcp.app.service.NetworkReport;
import org.scmptcp.app.service.OrderFile;
import org.scmptcp.app.service.PinsAndDrains;
import org.scmptcp.app.service.StatusReport;
import org.scmptcp.app.store.ConfigFile;
import org.scmptcp.app.store.Records;
import org.scmptcp.app.topology.NetworkWatcher;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.settings.Settings;

/** What a node runs while it leads: a fresh engine for each term, and the parts that join it to ONOS. */
final class LeaderRuntime implements LeaderLifecycle.Leader {
    private static final long REVIEW_MS = 1000;

    final EngineLoop loop;
    final FilterStore filters;
    final PinsAndDrains orders;
    final Uplink uplink;
    final ScmptcpService service;

    private final ScmptcpManager node;
    private final LeaderLease lease;
    /** What feeds the engine ends before it, and what carries out its decisions after it. */
    private final Lifetime inputs;
    private final Lifetime outputs;
    private final ConnectionRecords connections;
    private final LabelRecords labels;
    private final HostRecords hosts;
    private final RuleShield shield;
    private final IntentInstaller installer;
    private final LinkProber prober;
    private final PipelineManager pipeline;
    private final NetworkWatcher network;
    private final PlanManager plans;
    private final StatusReport status;
    private final ClassManager classes;

    LeaderRuntime(ScmptcpManager node, LeaderLease lease) {
        this.node = node;
        this.lease = lease;
        inputs = new Lifetime(node.faults);
        outputs = new Lifetime(node.faults);
        boolean clustered = node.election.isClustered();
        Records records = node.records.of(lease);
        connections = new ConnectionRecords(records);
        loop = new EngineLoop(new Engine(node.election.self().id(), connections), lease::await, node.faults);
        labels = new LabelRecords(records);
        hosts = new HostRecords(records, node.hosts, loop);
        shield = new RuleShield(node.components, records);
        filters = new FilterStore(records, loop);
        prober = new LinkProber(node.relay::send, filters);
        installer = new IntentInstaller(node.appId, new SteeredRules(node.appId, clustered ? lease.term : 0),
                node.intents, node.flowRules, node.devices, loop);
        pipeline = new PipelineManager(node.appId, node.flowRules, node.meters, node.devices, node.mastership,
                node.switches, node.driver, node.election, lease, loop, prober, outputs);
        network = new NetworkWatcher(node.devices, node.links, node.hosts, node.configs, records, loop);
        plans = new PlanManager(loop, file(PlanManager.FILE_NAME), new KnownNetwork(node.devices, node.links));
        classes = new ClassManager(loop, file(ClassManager.FILE_NAME));
        uplink = new UplinkReceiver(loop, installer, filters, prober, node.sflow);
        EngineAccess access = new EngineAccess(loop, node.devices);
        orders = new PinsAndDrains(access, file(OrderFile.NAME), pipeline.rules::pending);
        status = new StatusReport(loop, access, node.sflow, node.membership, network, pipeline.rules, shield,
                this::warnings, node.startedAtMs);
        service = new LeaderService(access, orders, plans, classes, new EventFeed(access, clustered ? lease.term : 1),
                new NetworkReport(access, node.devices, node.hosts, node.configs, network::linksWithoutCapacity),
                status, node.settings, node.proxy.listeners);
    }

    @Override
    public LeaderLease lease() {
        return lease;
    }

    @Override
    public void start() {
        loop.start(new OnosDataplane(node.relay::send, installer, pipeline.rules, labels));
        // The mode, drains, plan, classes and filters come before the network, so that no rule is made without them.
        startOrdersAndSettings();
        plans.start();
        inputs.onStop(() -> node.planConfigs.serve(Optional.empty()));
        node.planConfigs.serve(Optional.of(plans));
        classes.start();
        inputs.onStop(() -> node.classConfigs.serve(Optional.empty()));
        node.classConfigs.serve(Optional.of(classes));
        loop.call(Engine::ordersRestored);
        filters.start();
        node.foreignRules.filters().forEach(filters::setRules);
        Takeover takeover = new Takeover(connections, labels, hosts, shield, loop);
        takeover.start(
                inputs, installer.start(outputs), Iterables.isEmpty(node.flowRules.getFlowEntriesById(node.appId)));
        network.start(inputs, hosts::has);
        // Release 0.1.0 made packet requests in no node's name, and they outlast it if it was not deactivated.
        node.packets.getRequests().stream().filter(request -> request.appId().equals(node.appId))
                .forEach(node.packetStore::cancelPackets);
        inputs.listen(node.devices, this::forgetIfRemoved);
        pipeline.start();
        loop.poll(LinkProber.STEP_MS, prober::step);
        OrphanSweeper sweeper =
                new OrphanSweeper(node.appId, node.flowRules, node.peers::intentKeysElsewhere, installer, loop);
        recordWarnings();
        review(orders::sync, () -> takeover.check(pipeline.rules::pending), network::review, plans::recheck, () -> {
            if (node.election.isClustered()) {
                sweeper.check(node.membership.returns());
            }
        });
    }

    private void recordWarnings() {
        WarningRecorder recorder = new WarningRecorder(node.auditor);
        recorder.start(node.settings.describe(), Time.nowMs());
        review(() -> {
            recorder.take(service.events(recorder.nextEvents()));
            recorder.review(status.problems(), Time.nowMs());
        });
    }

    private void startOrdersAndSettings() {
        // After a cluster's first term, a mode in its store is newer than that in this node's file.
        // A file that cannot be read may have said "observe", unless the cluster has been running without that.
        boolean first = !node.election.isClustered() || lease.term <= 1;
        boolean wasObserving = orders.load().orElse(first) && (first || !node.settings.isStored(Settings.MODE));
        outputs.onStop(() -> node.settings.steer(Optional.empty()));
        node.settings.steer(Optional.of(loop));
        node.settings.start(node.properties, wasObserving);
    }

    @Override
    public void stop(Ending ending) {
        inputs.stop();
        loop.stop();
        outputs.stop();
        // A successor needs the shield, and lowers it.
        if (ending != Ending.HAND_OVER) {
            node.faults.guarded(shield::lower);
        }
        if (ending == Ending.WITHDRAW) {
            withdrawRules();
        }
    }

    /** For a deactivation. A runtime that never starts can do so for a leader that is gone. */
    void withdrawRules() {
        node.faults.guarded(() -> {
            new DeactivationRules(node.appId, node.flowRules, node.devices).apply();
            pipeline.withdrawMeters();
        });
        node.faults.guarded(installer::clear);
    }

    private ConfigFile file(String name) {
        return new ConfigFile(node.folder.resolve(name), node.peers.guard(lease));
    }

    private List<Warning> warnings(Engine engine) {
        List<Warning> found = new ArrayList<>(node.settings.warnings());
        orders.warning().ifPresent(found::add);
        found.addAll(engine.pluginWarnings());
        found.addAll(plans.warnings());
        classes.warning().ifPresent(found::add);
        connections.warning().ifPresent(found::add);
        found.addAll(node.warnings());
        found.addAll(pipeline.warnings());
        filters.warning(engine.topology()).ifPresent(found::add);
        return found;
    }

    private void forgetIfRemoved(DeviceEvent event) {
        if (event.type() == DeviceEvent.Type.DEVICE_REMOVED) {
            String id = event.subject().id().toString();
            labels.forget(id);
            filters.forget(id);
            loop.run(() -> prober.follow(id, Set.of(), Time.nowMs()));
        }
    }

    /** Repeats the tasks that may block, and so must stay off the engine's thread. */
    private void review(Runnable... tasks) {
        Worker reviewer = inputs.worker("review", 2);
        reviewer.every(REVIEW_MS, inputs::renewListeners);
        reviewer.every(REVIEW_MS, outputs::renewListeners);
        Stream.of(tasks).forEach(task -> reviewer.every(REVIEW_MS, () -> {
            try {
                if (lease.isValid()) {
                    task.run();
                }
            } catch (IllegalStateException e) {
                // An engine does not answer once its lease has lapsed, and that is no fault.
                if (lease.isValid()) {
                    throw e;
                }
            }
        }));
    }
}
