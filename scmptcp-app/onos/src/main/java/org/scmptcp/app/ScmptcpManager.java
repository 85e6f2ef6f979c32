package org.scmptcp.app;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.onosproject.app.ApplicationService;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.cluster.ClusterMetadataService;
import org.onosproject.cluster.ClusterService;
import org.onosproject.cluster.LeadershipService;
import org.onosproject.core.ApplicationId;
import org.onosproject.core.CoreService;
import org.onosproject.mastership.MastershipService;
import org.onosproject.net.config.NetworkConfigRegistry;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.driver.DriverAdminService;
import org.onosproject.net.driver.DriverService;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.host.HostService;
import org.onosproject.net.intent.IntentService;
import org.onosproject.net.link.LinkService;
import org.onosproject.net.meter.MeterService;
import org.onosproject.net.packet.PacketService;
import org.onosproject.net.packet.PacketStore;
import org.onosproject.openflow.controller.OpenFlowController;
import org.onosproject.store.cluster.messaging.ClusterCommunicationService;
import org.onosproject.store.service.StorageService;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.scmptcp.api.Caller;
import org.scmptcp.api.ScmptcpAudit;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.api.policy.PolicyPlugin;
import org.scmptcp.app.audit.AuditSync;
import org.scmptcp.app.audit.AuditTrail;
import org.scmptcp.app.audit.Auditor;
import org.scmptcp.app.audit.ConfigRecorder;
import org.scmptcp.app.classes.ClassConfigWatcher;
import org.scmptcp.app.classes.ClassManager;
import org.scmptcp.app.cluster.LeaderElection;
import org.scmptcp.app.cluster.LeaderLease;
import org.scmptcp.app.cluster.LeaderLifecycle;
import org.scmptcp.app.cluster.LeaderLifecycle.Ending;
import org.scmptcp.app.cluster.Membership;
import org.scmptcp.app.cluster.Peer;
import org.scmptcp.app.cluster.PeerSync;
import org.scmptcp.app.cluster.ReplicatedFiles;
import org.scmptcp.app.cluster.ReplicatedRecords;
import org.scmptcp.app.cluster.Rpc;
import org.scmptcp.app.driver.OvsDriver;
import org.scmptcp.app.foreign.ForeignRules;
import org.scmptcp.app.install.DeactivationRules;
import org.scmptcp.app.install.IntentInstaller;
import org.scmptcp.app.packet.AclGuard;
import org.scmptcp.app.packet.PacketTap;
import org.scmptcp.app.plan.KnownNetwork;
import org.scmptcp.app.plan.PlanConfigWatcher;
import org.scmptcp.app.plan.PlanManager;
import org.scmptcp.app.plugin.PluginRegistry;
import org.scmptcp.app.relay.Relay;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.app.runtime.Worker;
import org.scmptcp.app.service.OrderFile;
import org.scmptcp.app.service.ServiceProxy;
import org.scmptcp.app.settings.SettingsBinder;
import org.scmptcp.app.sflow.SflowCollector;
import org.scmptcp.app.sflow.SflowSwitches;
import org.scmptcp.app.store.RecordFile;
import org.scmptcp.app.topology.LocalSwitches;
import org.scmptcp.app.topology.StatisticsWatchdog;
import org.scmptcp.engine.settings.Settings;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The application on one node. It is given ONOS's services, hands each part those that it uses, and starts the parts
 * that a node has whether or not it leads. A leader also has a {@link LeaderRuntime}.
 *
 * <p>The class's name is that under which the settings are configured.
 */
@Component(immediate = true)
public class ScmptcpManager {
    /**
     * ONOS finds its own configuration in the same way, from Karaf's folder. A single node restarts with empty stores,
     * and its {@code PersistenceService} writes under Karaf's data folder, which a clean start deletes.
     */
    private static final Path CONFIG_FOLDER = Path.of("..", "config").toAbsolutePath().normalize();
    private static final long LEADER_WAIT_MS = 5000;
    private static final long REVIEW_MS = 1000;

    @Reference
    protected CoreService core;
    @Reference
    protected ApplicationService applications;
    @Reference
    protected ClusterService cluster;
    @Reference
    protected ClusterMetadataService metadata;
    @Reference
    protected LeadershipService leadership;
    @Reference
    protected MastershipService mastership;
    @Reference
    protected ClusterCommunicationService messages;
    @Reference
    protected StorageService storage;
    @Reference
    protected ComponentConfigService components;
    @Reference
    protected NetworkConfigService configs;
    @Reference
    protected NetworkConfigRegistry configRegistry;
    @Reference
    protected DeviceService devices;
    @Reference
    protected LinkService links;
    @Reference
    protected HostService hosts;
    @Reference
    protected PacketService packets;
    @Reference
    protected PacketStore packetStore;
    @Reference
    protected FlowRuleService flowRules;
    @Reference
    protected IntentService intents;
    @Reference
    protected MeterService meters;
    @Reference
    protected DriverService drivers;
    @Reference
    protected DriverAdminService driverRegistry;
    @Reference
    protected OpenFlowController openFlow;

    final FaultLog faults = new FaultLog();
    final long startedAtMs = Time.nowMs();
    Path folder = CONFIG_FOLDER;
    /** The settings as OSGi last handed them over. */
    volatile Map<String, Object> properties;
    ApplicationId appId;
    LeaderElection election;
    LeaderLifecycle<LeaderRuntime> leader;
    ReplicatedFiles files;
    ReplicatedRecords records;
    Membership membership;
    PeerSync peers;
    Relay relay;
    ServiceProxy proxy;
    Auditor auditor;
    SettingsBinder settings;
    SflowCollector sflow;
    LocalSwitches switches;
    OvsDriver driver;
    ForeignRules foreignRules;
    PlanConfigWatcher planConfigs;
    ClassConfigWatcher classConfigs;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final Lifetime lifetime = new Lifetime(faults);
    private final PluginRegistry plugins = new PluginRegistry(faults);
    private final Lifetime activeMode = new Lifetime(faults);
    /** Set when the application is being deactivated, and not when the node merely shuts down. */
    private final AtomicBoolean withdrawing = new AtomicBoolean();
    private RecordFile recordFile;
    private AuditTrail trail;
    private AuditSync auditSync;
    private StatisticsWatchdog watchdog;
    private AclGuard aclGuard;
    private PacketTap tap;
    private volatile boolean running;
    private boolean tapping;

    /** Returns with a leader to answer, unless a cluster has none for some seconds. */
    @Activate
    protected void activate(BundleContext context, Map<String, Object> given) {
        properties = given;
        try {
            buildCluster();
            buildParts();
            buildAudit();
            start();
            Time.await(LEADER_WAIT_MS, () -> leader.current().isPresent() || peers.leader().isPresent());
            lifetime.onStop(context.registerService(ScmptcpAudit.class, auditor, null)::unregister);
            ScmptcpService service = auditor.serviceFor(Caller.of(Caller.FrontEnd.JAVA, Optional.empty(), true));
            lifetime.onStop(context.registerService(ScmptcpService.class, service, null)::unregister);
        } catch (RuntimeException | Error e) {
            // OSGi does not deactivate a component whose activation failed.
            deactivate();
            throw e;
        }
        log.info("Started");
    }

    @Modified
    protected void modified(Map<String, Object> given) {
        properties = given;
        settings.apply(given);
        leader.current().ifPresent(runtime -> runtime.orders.sync());
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    protected void addPlugin(PolicyPlugin plugin) {
        plugins.add(plugin);
    }

    protected void removePlugin(PolicyPlugin plugin) {
        plugins.remove(plugin);
    }

    @Deactivate
    protected void deactivate() {
        synchronized (this) {
            running = false;
        }
        Optional.ofNullable(leader).ifPresent(LeaderLifecycle::close);
        lifetime.stop();
        log.info("Stopped");
    }

    private void buildCluster() {
        appId = core.registerApplication(ScmptcpService.APP_NAME);
        recordFile = new RecordFile(folder.resolve(RecordFile.NAME), faults);
        lifetime.onStop(recordFile::close);
        records = new ReplicatedRecords(recordFile, storage, cluster, faults);
        lifetime.onStop(records::stop);
        election = new LeaderElection(cluster, metadata.getClusterMetadata(), leadership);
        leader = new LeaderLifecycle<>(() -> election.lease().filter(lease -> !withdrawing.get()),
                lease -> peers.prepareToLead(lease), lease -> new LeaderRuntime(this, lease), faults);
        files = new ReplicatedFiles(List.of(folder.resolve(OrderFile.NAME), folder.resolve(PlanManager.FILE_NAME),
                folder.resolve(ClassManager.FILE_NAME)), leader::resign);
        membership = new Membership(() -> relay.info());
        peers = new PeerSync(election, membership, files, records, new Rpc<>(Peer.class, true, messages, faults),
                this::requireLeader, this::warnings, () -> IntentInstaller.knownKeys(intents, appId));
        relay = new Relay(packets, mastership, messages, election, peers,
                () -> leader.current().map(runtime -> runtime.uplink), faults);
        proxy = new ServiceProxy(
                new Rpc<>(ScmptcpService.class, true, messages, faults), peers, () -> requireLeader().service);
    }

    private void buildParts() {
        settings = new SettingsBinder(components, ScmptcpManager.class.getName(), this::moveSflow, this::followMode);
        sflow = new SflowCollector(new SflowSwitches(devices, configs, configRegistry), election::isClustered,
                () -> leader.current().map(runtime -> runtime.loop), relay::datagram, faults,
                cluster.getLocalNode().ip().toInetAddress());
        switches = new LocalSwitches(devices, mastership, openFlow);
        driver = new OvsDriver(driverRegistry, drivers, devices);
        foreignRules = new ForeignRules(core, flowRules, links, packets, components, switches, this::mode);
        tap = new PacketTap(packets, hosts, foreignRules, relay::packet, relay::probe);
        planConfigs = new PlanConfigWatcher(appId, configs, configRegistry, new KnownNetwork(devices, links));
        classConfigs = new ClassConfigWatcher(appId, configs);
        watchdog = new StatisticsWatchdog(switches, components, this::mode);
        aclGuard = new AclGuard(applications, packets, hosts);
    }

    private void buildAudit() {
        trail = new AuditTrail(folder.resolve(AuditTrail.FILE_NAME));
        auditSync = new AuditSync(
                trail, new Rpc<>(AuditSync.AuditPeer.class, true, messages, faults), election::otherCandidates);
        auditor = new Auditor(election.self().id(), trail, auditSync, proxy.service);
        // Every node hears of such a change. Those at the start of a term are in that term's first entry.
        settings.onOutsideChange((change, refusal) ->
                leader.current().ifPresent(runtime -> auditor.changedThroughOnos("configure", change, refusal)));
    }

    /** The parts end in the reverse order. */
    private void start() {
        components.registerProperties(ScmptcpManager.class);
        lifetime.onStop(() -> components.unregisterProperties(ScmptcpManager.class, false));
        // ONOS keeps a hook until the next deactivation, so this one holds on to nothing else.
        AtomicBoolean flag = withdrawing;
        applications.registerDeactivateHook(appId, () -> flag.set(true));
        lifetime.onStop(this::removeDriver);
        // Before the election, by which a leader knows that this node has it.
        driver.start(lifetime);
        plugins.start(lifetime, settings::setPlugins);
        aclGuard.start(lifetime);
        auditSync.start(lifetime);
        new ConfigRecorder(auditor, appId, () -> leader.current().isPresent()).start(lifetime, configs);
        planConfigs.start(lifetime);
        classConfigs.start(lifetime, configRegistry);
        sflow.start(lifetime);
        relay.start(lifetime, flowRules, appId);
        proxy.start(lifetime);
        peers.start(lifetime);
        election.start(lifetime, leader::followElectionSoon);
        lifetime.onStop(activeMode::stop);
        lifetime.onStop(this::leave);
        leader.followElection();
        running = true;
        settings.apply(properties);
        sflow.listenOrWarn(settings.current().get(Settings.SFLOW_ADDRESS));
        Worker reviewer = lifetime.worker("switches", 1);
        foreignRules.start(lifetime, reviewer, relay::filters);
        watchdog.start(lifetime, flowRules, devices);
        reviewer.every(REVIEW_MS, foreignRules::review);
        reviewer.every(REVIEW_MS, () -> relay.repeatFilters(foreignRules::filters));
        reviewer.every(REVIEW_MS, watchdog::review);
        reviewer.every(REVIEW_MS, aclGuard::review);
        reviewer.every(REVIEW_MS, lifetime::renewListeners);
    }

    private void leave() {
        if (!withdrawing.get()) {
            leader.stop(election.hasOtherCandidates() ? Ending.HAND_OVER : Ending.PAUSE);
        } else if (!leader.stop(Ending.WITHDRAW) && election.otherLeader().filter(peers::answers).isEmpty()) {
            // The leader would withdraw the rules, but it has just died.
            new LeaderRuntime(this, LeaderLease.revoked()).withdrawRules();
        }
    }

    private void removeDriver() {
        if (withdrawing.get() && new DeactivationRules(appId, flowRules, devices).awaitDriverUnused()) {
            driver.unregister();
        }
    }

    LeaderRuntime requireLeader() {
        return leader.current().orElseThrow(() -> new IllegalStateException(election.isClustered()
                ? election.obstacle() : "scMPTCP is starting or has been stopped"));
    }

    /** What is amiss on this node, and would be so under any leader. */
    List<Warning> warnings() {
        List<Warning> found = new ArrayList<>();
        sflow.warning().ifPresent(found::add);
        classConfigs.warning().ifPresent(found::add);
        files.problem().ifPresent(found::add);
        recordFile.problem().map(WarningKind.RECORDS::warning).ifPresent(found::add);
        trail.warning().ifPresent(found::add);
        found.addAll(foreignRules.warnings());
        found.addAll(watchdog.warnings());
        aclGuard.warning().ifPresent(found::add);
        return found;
    }

    /** Packets are taken only in the mode {@code active}. Once the node is stopping, that no longer changes. */
    private synchronized void followMode() {
        if (running && tapping != (mode() == Mode.ACTIVE)) {
            tapping = !tapping;
            if (tapping) {
                tap.start(activeMode);
            } else {
                activeMode.stop();
            }
        }
    }

    private Mode mode() {
        return settings.current().get(Settings.MODE);
    }

    /** The setting is the whole cluster's, so only the leader may refuse an address, and only a new one. */
    private void moveSflow(Optional<InetSocketAddress> address) {
        if (election.lease().isPresent() && (running || !election.isClustered())) {
            sflow.moveTo(address);
        } else {
            sflow.listenOrWarn(address);
        }
    }
}
