package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import com.google.common.util.concurrent.MoreExecutors;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.onlab.util.Tools;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.cluster.ClusterService;
import org.onosproject.core.ApplicationId;
import org.onosproject.core.CoreService;
import org.onosproject.net.DeviceId;
import org.onosproject.net.config.NetworkConfigRegistry;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.host.HostService;
import org.onosproject.net.intent.IntentService;
import org.onosproject.net.link.LinkService;
import org.onosproject.net.packet.PacketService;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.scmptcp.api.Bottleneck;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.DrainInfo;
import org.scmptcp.api.EventPage;
import org.scmptcp.api.EventQuery;
import org.scmptcp.api.Explanation;
import org.scmptcp.api.FlowId;
import org.scmptcp.api.HandoverInfo;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Observation;
import org.scmptcp.api.Page;
import org.scmptcp.api.PinInfo;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.api.Query;
import org.scmptcp.api.Sample;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpListener;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.SettingInfo;
import org.scmptcp.api.Status;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.api.TopologyInfo;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.Reports;
import org.scmptcp.engine.settings.Mode;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the engine to ONOS. The class's name is the one under which the settings are configured. */
@Component(immediate = true, service = ScmptcpService.class)
public class ScmptcpManager implements ScmptcpService {
    private static final long DELIVER_MS = 100;
    private static final long SYNC_MS = 1000;
    private static final long STOP_WAIT_S = 10;

    @Reference
    protected CoreService coreService;
    @Reference
    protected ClusterService clusterService;
    @Reference
    protected ComponentConfigService componentConfigService;
    @Reference
    protected NetworkConfigService networkConfigService;
    @Reference
    protected NetworkConfigRegistry networkConfigRegistry;
    @Reference
    protected DeviceService deviceService;
    @Reference
    protected LinkService linkService;
    @Reference
    protected HostService hostService;
    @Reference
    protected PacketService packetService;
    @Reference
    protected FlowRuleService flowRuleService;
    @Reference
    protected IntentService intentService;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private RecordFile records;
    private Takeover takeover;
    private EngineLoop loop;
    private SettingsBinder settings;
    private IntentInstaller installer;
    private StandingRules standingRules;
    private NetworkWatcher network;
    private PacketTap tap;
    private boolean tapping;
    private SflowCollector sflow;
    private Desk desk;
    private Orders orders;
    private Plans plans;
    private PlanConfigs planConfigs;
    private EventFeed events;
    private NetworkReport networkReport;
    private StatusReport status;
    /** For what may block, and so must stay off the engine's thread: the file, and listeners. */
    private ScheduledExecutorService chores;

    @Activate
    protected void activate(Map<String, Object> properties) {
        ApplicationId appId = coreService.registerApplication(APP_NAME);
        FlowRules rules = new FlowRules(appId);
        records = RecordFile.open(RecordFile.DEFAULT);
        Memory memory = new Memory(records);
        loop = new EngineLoop(new Engine(clusterService.getLocalNode().id().id(), memory.store()));
        takeover = new Takeover(memory, hostService, componentConfigService, loop);
        installer = new IntentInstaller(appId, rules, intentService, flowRuleService, deviceService, loop);
        standingRules = new StandingRules(appId, flowRuleService, deviceService, hostService, loop);
        sflow = new SflowCollector(new SflowSwitches(deviceService, networkConfigService, networkConfigRegistry), loop,
                clusterService.getLocalNode().ip().toInetAddress());
        settings = new SettingsBinder(componentConfigService, getClass().getName(), loop, sflow::moveTo);
        network = new NetworkWatcher(deviceService, linkService, hostService, networkConfigService, loop,
                standingRules::auditSoon);
        tap = new PacketTap(appId, packetService, loop);

        desk = new Desk(loop, deviceService);
        orders = new Orders(desk, new OrderFile(OrderFile.DEFAULT), standingRules::pending);
        events = new EventFeed(desk);
        networkReport = new NetworkReport(
                desk, deviceService, hostService, networkConfigService, network::linksWithoutCapacity);
        KnownNetwork known = new KnownNetwork(deviceService, linkService);
        plans = new Plans(desk, new PlanFile(PlanFile.DEFAULT), known);
        status = new StatusReport(loop, clusterService, settings, sflow, network, standingRules, orders, plans,
                takeover);
        chores = Executors.newScheduledThreadPool(2, Tools.groupedThreads("scmptcp", "chores-%d", log));
        planConfigs = new PlanConfigs(appId, networkConfigService, networkConfigRegistry, plans, known,
                task -> chores.execute(() -> loop.guarded(task)));
        try {
            loop.start(new OnosDataplane(packetService, rules, installer, standingRules));
            start(properties);
        } catch (RuntimeException | Error e) {
            // OSGi does not deactivate a component whose activation failed.
            deactivate();
            throw e;
        }
        log.info("Started");
    }

    private void start(Map<String, Object> properties) {
        componentConfigService.registerProperties(getClass());
        // The mode, the drains and the plan come before the network, so that no rule is ever made without them.
        settings.start(properties, orders.load());
        plans.start();
        planConfigs.start();
        takeover.start(installer.start(), standingRules.isStoreEmpty());
        network.start();
        standingRules.start();
        followMode();
        sflow.start(settings.current().get(Settings.SFLOW_ADDRESS));
        every(DELIVER_MS, events::deliver);
        every(SYNC_MS, orders::sync);
        every(SYNC_MS, takeover::check);
        every(SYNC_MS, plans::recheck);
        loop.every(SYNC_MS, () -> loop.handle(Plans::readClock));
    }

    @Modified
    protected void modified(Map<String, Object> properties) {
        settings.apply(properties);
        followMode();
        orders.sync();
    }

    @Deactivate
    protected void deactivate() {
        // A step that fails, as that of a part which never started may, must not keep the others from ending.
        Stream.<Runnable>of(planConfigs::stop,
                () -> MoreExecutors.shutdownAndAwaitTermination(chores, STOP_WAIT_S, TimeUnit.SECONDS),
                sflow::stop, this::followMode, network::stop, loop::stop, () -> standingRules.stop(true),
                () -> installer.stop(true), takeover::stop, records::close,
                () -> componentConfigService.unregisterProperties(getClass(), false)).forEach(loop::guarded);
        log.info("Stopped");
    }

    /** Packets are asked for only while the application runs in the mode {@code active}. */
    private synchronized void followMode() {
        boolean wanted = !chores.isShutdown() && settings.current().get(Settings.MODE) == Mode.ACTIVE;
        if (wanted && !tapping) {
            tap.start();
        } else if (!wanted && tapping) {
            tap.stop();
        }
        tapping = wanted;
    }

    private void every(long periodMs, Runnable chore) {
        chores.scheduleWithFixedDelay(() -> loop.guarded(chore), periodMs, periodMs, TimeUnit.MILLISECONDS);
    }

    @Override
    public Status status() {
        return status.status();
    }

    @Override
    public List<ConnectionInfo> connections() {
        return new Listing(desk.census()).all();
    }

    @Override
    public Page<ConnectionInfo> connections(Query query) {
        return new Listing(desk.census()).connections(query, desk.places());
    }

    @Override
    public Page<SubflowInfo> subflows(Query query) {
        return new Listing(desk.census()).subflows(query, desk.places());
    }

    @Override
    public ConnectionInfo connection(String connection) {
        return new Listing(desk.read(reports -> reports.census(connection))).all().get(0);
    }

    @Override
    public List<LinkInfo> links() {
        return networkReport.links();
    }

    @Override
    public List<Bottleneck> bottlenecks() {
        return networkReport.bottlenecks();
    }

    @Override
    public TopologyInfo topology() {
        return networkReport.topology();
    }

    @Override
    public List<Sample> history(long afterMs) {
        return desk.read(Reports::history).stream()
                .map(totals -> Sample.of(desk.clock.timeMs(totals.atMs()), totals.rateBps(), totals.mptcpBps(),
                        totals.connections(), totals.subflows(), totals.flows(), totals.bottlenecks()))
                .filter(sample -> sample.timeMs() > afterMs).collect(toList());
    }

    @Override
    public EventPage events(EventQuery query) {
        return events.read(query);
    }

    @Override
    public void addListener(ScmptcpListener listener) {
        events.add(listener);
    }

    @Override
    public void removeListener(ScmptcpListener listener) {
        events.remove(listener);
    }

    @Override
    public Observation observation() {
        return Estimate.of(desk.read(Reports::sightings));
    }

    @Override
    public Explanation explain(String connection) {
        return new Explanations(desk).of(connection);
    }

    @Override
    public Explanation explain(String connection, int srcPort) {
        return new Explanations(desk).of(connection, srcPort);
    }

    @Override
    public Explanation explain(FlowId flow) {
        return new Explanations(desk).of(flow);
    }

    @Override
    public List<SettingInfo> settings() {
        return settings.describe();
    }

    @Override
    public void configure(Map<String, String> values) {
        settings.configure(values);
        followMode();
        orders.sync();
    }

    @Override
    public List<DeviceId> path(List<String> switches) {
        Places places = desk.places();
        return switches.stream().map(text -> places.findSwitch("path", text).orElseThrow(() ->
                new ScmptcpException.BadInput("path", "no switch has the id or name " + Setting.quote(text))))
                .map(DeviceId::deviceId).collect(toList());
    }

    @Override
    public void open(String connection, int srcPort, int count, Optional<Integer> addressId, boolean backup) {
        desk.call((engine, nowMs) -> engine.open(nowMs, connection, srcPort, count, addressId, backup));
    }

    @Override
    public void close(String connection, int srcPort) {
        desk.call((engine, nowMs) -> engine.close(nowMs, connection, srcPort));
    }

    @Override
    public void reroute(String connection, int srcPort, List<DeviceId> path) {
        desk.call((engine, nowMs) -> engine.reroute(nowMs, connection, srcPort, Translation.switches(path)));
    }

    @Override
    public PinInfo pin(String connection, int srcPort, List<DeviceId> path) {
        return orders.pin(connection, srcPort, path);
    }

    @Override
    public void unpin(String connection, int srcPort) {
        orders.unpin(connection, srcPort);
    }

    @Override
    public void unpin(FlowId flow) {
        orders.unpin(flow);
    }

    @Override
    public List<PinInfo> pins() {
        return orders.pins();
    }

    @Override
    public DrainInfo drain(String target) {
        return orders.drain(target);
    }

    @Override
    public void restore(String target) {
        orders.restore(target);
    }

    @Override
    public List<DrainInfo> drains() {
        return orders.drains();
    }

    @Override
    public Optional<PlanInfo> plan() {
        return plans.info();
    }

    @Override
    public PlanInfo loadPlan(InputStream json) {
        return plans.load(json);
    }

    @Override
    public void clearPlan() {
        plans.clear();
    }

    @Override
    public void exportPlan(OutputStream json) throws IOException {
        plans.export(json);
    }

    @Override
    public List<HandoverInfo> handovers(int limit) {
        return plans.handovers(limit);
    }
}
