package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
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
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Observation;
import org.scmptcp.api.Page;
import org.scmptcp.api.PinInfo;
import org.scmptcp.api.Query;
import org.scmptcp.api.Sample;
import org.scmptcp.api.ScmptcpListener;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.SettingInfo;
import org.scmptcp.api.Status;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.api.TopologyInfo;
import org.scmptcp.engine.Cluster;
import org.scmptcp.engine.Counter;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.store.MemoryConnectionStore;
import org.scmptcp.engine.topology.Link;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the engine to ONOS. The class's name is the one under which the settings are configured. */
@Component(immediate = true, service = ScmptcpService.class)
public class ScmptcpManager implements ScmptcpService {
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
    private final ConnectionStore store = new MemoryConnectionStore();
    private EngineLoop loop;
    private SettingsBinder settings;
    private IntentInstaller installer;
    private StandingRules standingRules;
    private NetworkWatcher network;
    private PacketTap tap;
    private SflowCollector sflow;

    @Activate
    protected void activate(Map<String, Object> properties) {
        ApplicationId appId = coreService.registerApplication(APP_NAME);
        FlowRules rules = new FlowRules(appId);
        loop = new EngineLoop(new Engine(Cluster.single(clusterService.getLocalNode().id().id()), store));
        installer = new IntentInstaller(appId, rules, intentService, flowRuleService, deviceService, loop);
        standingRules = new StandingRules(appId, flowRuleService, deviceService, loop);
        sflow = new SflowCollector(new SflowSwitches(deviceService, networkConfigService, networkConfigRegistry), loop);
        settings = new SettingsBinder(componentConfigService, getClass().getName(), loop, sflow::moveTo);
        network = new NetworkWatcher(deviceService, linkService, hostService, networkConfigService, loop,
                standingRules::auditSoon);
        tap = new PacketTap(appId, packetService, loop);

        loop.start(new OnosDataplane(packetService, rules, installer, standingRules));
        componentConfigService.registerProperties(getClass());
        settings.apply(properties);
        installer.start();
        network.start();
        standingRules.start();
        tap.start();
        sflow.start(settings.current().get(Settings.SFLOW_ADDRESS));
        log.info("Started");
    }

    @Modified
    protected void modified(Map<String, Object> properties) {
        settings.apply(properties);
    }

    @Deactivate
    protected void deactivate() {
        sflow.stop();
        tap.stop();
        network.stop();
        loop.stop();
        standingRules.stop();
        installer.stop();
        componentConfigService.unregisterProperties(getClass(), false);
        log.info("Stopped");
    }

    @Override
    public List<ConnectionInfo> connections() {
        return loop.ask(engine -> List.copyOf(store.all())).stream().map(Translation::info).collect(toList());
    }

    @Override
    public List<LinkInfo> links() {
        return loop.ask(engine -> engine.topology().edges().stream().sorted(Comparator.comparing(e -> e.link().src()))
                .map(edge -> Translation.info(edge.link(), engine.load(edge), EngineLoop.nowMs())).collect(toList()));
    }

    @Override
    public void open(String connectionId, int srcPort, int count, Optional<Integer> addressId, boolean backup) {
        loop.call((engine, nowMs) -> engine.open(nowMs, connectionId, srcPort, count, addressId, backup));
    }

    @Override
    public void close(String connectionId, int srcPort) {
        loop.call((engine, nowMs) -> engine.close(nowMs, connectionId, srcPort));
    }

    @Override
    public void reroute(String connectionId, int srcPort, List<DeviceId> path) {
        List<String> switches = path.stream().map(DeviceId::toString).collect(toList());
        loop.call((engine, nowMs) -> engine.reroute(nowMs, connectionId, srcPort, switches));
    }

    @Override
    public Status status() {
        return loop.ask(engine -> {
            Map<String, Long> counters = new TreeMap<>(loop.counters());
            counters.putAll(sflow.counters());
            EnumSet.allOf(Counter.class).forEach(counter -> counters.put(counter.label(), engine.counted(counter)));
            return Status.builder()
                    .policy(engine.settings().get(Settings.POLICY).toString())
                    .switches(engine.topology().switches().size())
                    .links(engine.topology().edges().size())
                    .linksWithoutCapacity(network.linksWithoutCapacity().size())
                    .hosts(engine.stationCount())
                    .flows(engine.flowCount())
                    .connections(store.all().size())
                    .plainRulesPending(standingRules.pending())
                    .intercepting(engine.isIntercepting())
                    .counters(counters)
                    .warnings(warnings(engine))
                    .build();
        });
    }

    @Override
    public Page<ConnectionInfo> connections(Query query) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Page<SubflowInfo> subflows(Query query) {
        throw new UnsupportedOperationException();
    }

    @Override
    public ConnectionInfo connection(String connection) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<Bottleneck> bottlenecks() {
        throw new UnsupportedOperationException();
    }

    @Override
    public TopologyInfo topology() {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<Sample> history(long afterMs) {
        throw new UnsupportedOperationException();
    }

    @Override
    public EventPage events(EventQuery query) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Observation observation() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Explanation explain(String connection) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Explanation explain(String connection, int srcPort) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Explanation explain(FlowId flow) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<SettingInfo> settings() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void configure(Map<String, String> values) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<DeviceId> path(List<String> switches) {
        throw new UnsupportedOperationException();
    }

    @Override
    public PinInfo pin(String connection, int srcPort, List<DeviceId> path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void unpin(String connection, int srcPort) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void unpin(FlowId flow) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<PinInfo> pins() {
        throw new UnsupportedOperationException();
    }

    @Override
    public DrainInfo drain(String target) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void restore(String target) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<DrainInfo> drains() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void addListener(ScmptcpListener listener) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void removeListener(ScmptcpListener listener) {
        throw new UnsupportedOperationException();
    }

    private List<String> warnings(Engine engine) {
        List<String> warnings = new ArrayList<>(settings.refusals());
        warnings.addAll(engine.undeliveredCommands());
        sflow.warning().ifPresent(warnings::add);
        List<Link> unknown = network.linksWithoutCapacity();
        if (!unknown.isEmpty()) {
            warnings.add(String.format("%d links have no configured capacity, so their port speed stands in. Set "
                    + "'bandwidth' in the network configuration, as under links/%s/basic.",
                    unknown.size(), unknown.get(0)));
        }
        if (!engine.isIntercepting()) {
            warnings.add("Overloaded, so new TCP takes plain routes. Narrow the scope, or raise maxFlows if there are "
                    + "that many flows.");
        }
        if (clusterService.getNodes().size() > 1) {
            warnings.add("The nodes of this cluster do not share connections. Run scMPTCP on a single node.");
        }
        return warnings;
    }
}
