package org.scmptcp.app;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockingDetails;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;
import static org.scmptcp.api.ScmptcpException.Kind.BAD_INPUT;
import static org.scmptcp.api.ScmptcpException.Kind.NOT_FOUND;
import static org.scmptcp.app.testing.FakeCluster.await;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.ArgumentCaptor;
import org.onlab.packet.VlanId;
import org.onosproject.cfg.ConfigProperty;
import org.onosproject.cluster.NodeId;
import org.onosproject.core.DefaultApplicationId;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.DefaultAnnotations;
import org.onosproject.net.DefaultDevice;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.flow.DefaultFlowEntry;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.meter.Band;
import org.onosproject.net.meter.DefaultMeter;
import org.onosproject.net.meter.Meter;
import org.onosproject.net.meter.MeterId;
import org.onosproject.net.packet.DefaultPacketRequest;
import org.onosproject.net.packet.PacketPriority;
import org.onosproject.net.packet.PacketRequest;
import org.scmptcp.api.AuditQuery;
import org.scmptcp.api.Caller;
import org.scmptcp.api.DrainInfo;
import org.scmptcp.api.EventQuery;
import org.scmptcp.api.NodeInfo;
import org.scmptcp.api.PolicyInfo;
import org.scmptcp.api.ScmptcpEvent;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Status;
import org.scmptcp.api.SwitchInfo;
import org.scmptcp.api.Warning;
import org.scmptcp.api.policy.PolicyPlugin;
import org.scmptcp.app.cluster.LeaderLease;
import org.scmptcp.app.recovery.RuleShield;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.service.OrderFile;
import org.scmptcp.app.service.StoredOrders;
import org.scmptcp.app.store.ConfigFile;
import org.scmptcp.app.store.RecordFile;
import org.scmptcp.app.testing.FakeCluster;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.store.ConnectionCodec;

/** Whole nodes, on a fake cluster. */
@Timeout(60)
class ScmptcpManagerTest {
    private static final Map<String, Object> NO_SFLOW = Map.of("sflowAddress", "");

    @TempDir
    Path folder;
    private final Set<Thread> threadsBefore = threads();
    private final Map<Integer, ScmptcpManager> running = new HashMap<>();
    private FakeCluster cluster = new FakeCluster(3);

    private static Set<Thread> threads() {
        return Thread.getAllStackTraces().keySet().stream().filter(thread -> thread.getName().contains("scmptcp"))
                .collect(toSet());
    }

    private ScmptcpManager node(int index) {
        return FakeNodes.of(cluster, index, folder.resolve("n" + index));
    }

    private ScmptcpManager start(int index) {
        return start(index, node(index));
    }

    private ScmptcpManager start(int index, ScmptcpManager node) {
        running.put(index, node);
        return FakeNodes.activate(node, NO_SFLOW);
    }

    private static Path ordersPath(ScmptcpManager node) {
        return node.folder.resolve(OrderFile.NAME);
    }

    private void stop(int index) {
        ScmptcpManager node = running.remove(index);
        node.deactivate();
        assertNothingListens(node);
    }

    private static void assertNothingListens(ScmptcpManager node) {
        assertEquals(0, node.faults.count());
        for (Object service : List.of(node.leadership, node.devices, node.links, node.hosts, node.configs,
                node.flowRules, node.intents, node.packets, node.mastership)) {
            assertEquals(arguments(service, "add(Listener|Processor)"),
                    arguments(service, "remove(Listener|Processor)"));
        }
    }

    /** The first arguments of a mock's calls. */
    private static Set<Object> arguments(Object service, String methods) {
        return mockingDetails(service).getInvocations().stream()
                .filter(call -> call.getMethod().getName().matches(methods))
                .map(call -> call.<Object>getArgument(0)).collect(toSet());
    }

    private ScmptcpService at(int index) {
        return running.get(index).proxy.service;
    }

    private String trouble(int index) {
        return assertThrows(IllegalStateException.class, at(index)::status).getMessage();
    }

    private List<String> drains(int index) {
        return Lists.transform(at(index).drains(), DrainInfo::id);
    }

    private List<NodeInfo.Role> roles(int index) {
        return Lists.transform(at(index).status().nodes(), NodeInfo::role);
    }

    private void giveNetwork(int leader) {
        running.get(leader).requireLeader().loop.call((engine, nowMs) -> engine.topologyChanged(nowMs, Rig.TOPOLOGY));
    }

    @AfterEach
    void nothingIsLeft() {
        List.copyOf(running.keySet()).forEach(this::stop);
        assertEquals(List.of(), cluster.candidates());
        assertEquals(Set.of(), cluster.messages.handlers.keySet());
        await(() -> threadsBefore.containsAll(threads()));
    }

    @Test
    void aSingleNodeLeadsAtOnceAndAsksNobody() throws IOException {
        cluster = new FakeCluster(1);
        ScmptcpManager node = start(0);
        assertEquals(Optional.of("n0"), at(0).status().leader());
        giveNetwork(0);
        at(0).drain("of:1");

        verify(node.leadership).runForLeadership(any());
        verify(node.storage, never()).eventuallyConsistentMapBuilder();
        try (Stream<Path> files = Files.list(folder.resolve("n0"))) {
            assertEquals(List.of(ordersPath(node)),
                    files.filter(file -> file.toString().contains(OrderFile.NAME)).collect(toList()));
        }
    }

    @Test
    void aNodeWhoseOrdersAreDamagedObservesAndKeepsThatWhenTheyAreRepaired() throws IOException {
        cluster = new FakeCluster(1);
        Path path = folder.resolve("n0").resolve(OrderFile.NAME);
        ConfigFile file = Rig.file(path);
        StoredOrders standing = draining(true);
        Files.createDirectories(path.getParent());
        Files.writeString(path, "{\"format\": 1, \"observing\": tr");
        ScmptcpManager node = start(0);
        assertEquals(Status.Mode.OBSERVE, at(0).status().mode());

        OrderFile.write(file, standing, true);
        await(() -> drains(0).equals(List.of("of:2")));
        node.requireLeader().orders.sync();
        assertEquals(List.of(Status.Mode.OBSERVE, standing), List.of(at(0).status().mode(), OrderFile.read(file)));
    }

    @Test
    void aFailedActivationLeavesNothing() {
        ScmptcpManager node = node(0);
        doThrow(new IllegalStateException("no links")).when(node.links).addListener(any());
        assertEquals("no links", assertThrows(IllegalStateException.class, () -> start(0, node)).getMessage());
        assertNothingListens(running.remove(0));
    }

    @Test
    void aFollowersFiltersReachTheLeaderAndOutlastBoth() {
        ScmptcpManager first = start(0);
        ScmptcpManager second = start(1);
        ScmptcpManager node = node(2);
        DeviceId id = DeviceId.deviceId("of:1");
        FakeCluster.master(node.devices, node.mastership, id);
        FlowRule rule = DefaultFlowRule.builder().forDevice(id).fromApp(new DefaultApplicationId(9, "other"))
                .withSelector(DefaultTrafficSelector.builder().matchVlanId(VlanId.ANY).build()).withPriority(50_000)
                .makePermanent().build();
        when(node.flowRules.getFlowEntries(id)).thenReturn(List.of(new DefaultFlowEntry(rule)));
        start(2, node);
        await(() -> first.requireLeader().filters.barsAll(Rig.LINK.src()));

        stop(2);
        await(() -> second.records.of(LeaderLease.revoked()).all().containsKey("filters/of:1"));
        stop(0);
        await(() -> second.leader.current().isPresent());
        assertTrue(second.requireLeader().filters.barsAll(Rig.LINK.src()));
    }

    @Test
    void aChosenPluginIsKeptThroughAFailoverToANodeThatHasYetToGetIt() {
        PolicyPlugin plugin = mock(PolicyPlugin.class, call -> "test.policy");
        ScmptcpManager first = node(0);
        first.addPlugin(plugin);
        start(0, first);
        ScmptcpManager second = start(1);
        start(2);
        Rig.assertRefused(BAD_INPUT, "policy", () -> at(0).configure(Map.of("policy", "test.polcy")));
        at(0).configure(Map.of("policy", "test.policy"));
        assertEquals(PolicyInfo.of("test.policy", "test.policy", false, true), Iterables.getLast(at(1).policies()));
        assertEquals(List.of(), pluginWarnings(0));

        stop(0);
        await(() -> second.leader.current().isPresent());
        assertEquals(List.of("pluginMissing"), pluginWarnings(1));
        at(1).configure(Map.of("policy", "test.policy", "extraHops", "1"));
        PolicyPlugin namesake = mock(PolicyPlugin.class, call -> "test.policy");
        second.addPlugin(plugin);
        second.addPlugin(namesake);
        assertEquals(List.of("pluginRefused"), pluginWarnings(1));
        second.removePlugin(plugin);
        assertEquals(List.of(), pluginWarnings(1));
    }

    private List<String> pluginWarnings(int index) {
        return at(index).status().problems().stream().map(Warning::kind).filter(kind -> kind.startsWith("plugin"))
                .collect(toList());
    }

    @Test
    void aLeaderThatIsCutOffStopsAndItsSuccessorHasItsOrders() {
        ScmptcpManager first = start(0);
        ScmptcpManager second = start(1);
        start(2);
        giveNetwork(0);
        List<ScmptcpEvent> heard = new CopyOnWriteArrayList<>();
        at(2).addListener(heard::add);
        at(1).drain("of:1");
        Rig.assertRefused(NOT_FOUND, "target", () -> at(2).restore("of:2"));
        second.relay.packet(Packet.copy(Rig.ROUTE.source(), new byte[3]));
        await(() -> at(2).status().counters().get("truncated") == 1 && !heard.isEmpty());
        LeaderRuntime old = first.requireLeader();

        cluster.messages.cutOff.add(first.election.self());
        await(() -> second.peers.leader().isEmpty());
        await(() -> trouble(1).startsWith("The leader, node n0, does not answer node n1."));
        await(() -> first.leader.current().isEmpty());
        await(() -> trouble(0).contains("ONOS's store has not answered node n0"));
        List<String> done = new CopyOnWriteArrayList<>();
        old.loop.run(() -> done.add("too late"));
        assertThrows(IOException.class,
                () -> first.peers.guard(old.lease()).change(ordersPath(first), true, () -> done.add("written")));

        cluster.expire(first.election.self());
        await(() -> roles(2).equals(List.of(NodeInfo.Role.ABSENT, NodeInfo.Role.LEADER, NodeInfo.Role.FOLLOWER)));
        assertEquals(List.of("of:1"), drains(2));
        assertEquals(List.of(), at(2).events(EventQuery.parse(Map.of("kind", "drainBegan"))).events());
        at(2).restore("of:1");
        await(() -> heard.stream().anyMatch(event -> event.type() == ScmptcpEvent.Type.RESTORED));

        cluster.messages.cutOff.clear();
        await(() -> drains(0).isEmpty() && first.files.editions().equals(second.files.editions()));
        assertEquals(List.of(), done);
    }

    @Test
    void whatEitherSideOfAPartitionRecordedEndsOnBoth() {
        List<ScmptcpManager> nodes = List.of(start(0), start(1));
        giveNetwork(0);
        await(nodes.get(0).election::hasOtherCandidates);
        cluster.messages.cutOff.add(nodes.get(1).election.self());
        Caller caller = Caller.of(Caller.FrontEnd.REST, Optional.of("adam"), true);
        nodes.get(0).auditor.serviceFor(caller).drain("of:1");
        assertThrows(IllegalStateException.class, () -> nodes.get(1).auditor.serviceFor(caller).drain("of:2"));
        AuditQuery query = AuditQuery.parse(Map.of("user", "adam"));
        assertEquals(1, nodes.get(1).auditor.entries(query).total());

        cluster.messages.cutOff.clear();
        await(() -> nodes.stream().allMatch(node -> node.auditor.entries(query).total() == 2));
    }

    @Test
    void rulesThatFailWhileANodeIsCutOffAreNotBlamedOnASwitch() {
        ScmptcpManager leader = start(0);
        ScmptcpManager cut = start(1);
        start(2);
        Supplier<List<String>> kinds = () -> Lists.transform(at(0).status().problems(), Warning::kind);
        leader.requireLeader().loop.call((engine, nowMs) -> engine.ruleRefused(nowMs, List.of("of:1")));
        await(() -> kinds.get().equals(List.of("ruleRefused")));

        cluster.messages.cutOff.add(cut.election.self());
        await(() -> kinds.get().equals(List.of("cluster")));
        assertTrue(at(0).status().warnings().get(0).startsWith("Node n1 reaches ONOS's store but not the leader"));
        cluster.messages.cutOff.clear();
        await(() -> kinds.get().isEmpty());
    }

    @Test
    void switchThatIsDownIsListedAndWarnedOfByNameUnlessItIsDrained() {
        cluster = new FakeCluster(1);
        ScmptcpManager node = node(0);
        Device off = new DefaultDevice(null, DeviceId.deviceId("of:3"), Device.Type.SWITCH, "", "", "", "", null,
                DefaultAnnotations.builder().set(AnnotationKeys.NAME, "spine").build());
        when(node.devices.getDevices()).thenReturn(List.of(off));
        start(0, node);
        giveNetwork(0);

        assertEquals("The switch spine is down.", Iterables.getOnlyElement(at(0).status().problems()).problem());
        SwitchInfo listed = Iterables.getLast(at(0).topology().switches());
        assertEquals(List.of(off.id(), false), List.of(listed.id(), listed.up()));
        assertEquals("spine is not drained",
                assertThrows(ScmptcpException.class, () -> at(0).restore("of:3")).getMessage());
        at(0).drain("spine");
        assertEquals(List.of(), at(0).status().problems());
        assertEquals("Draining spine.", at(0).events(EventQuery.parse(Map.of("kind", "drainBegan"))).events().get(0)
                .message());
    }

    @Test
    void afterARestartOfAllTheLatestOrdersWinWhoeverComesFirst() throws IOException {
        Path latest = folder.resolve("n1").resolve(OrderFile.NAME);
        OrderFile.write(Rig.file(latest), draining(false), true);
        ScmptcpManager stale = start(0);
        assertEquals(List.of(), drains(0));
        // As when a pin expires, or the mode is noted.
        OrderFile.write(new ConfigFile(ordersPath(stale), stale.peers.guard(stale.requireLeader().lease())),
                StoredOrders.NONE, false);
        start(1);
        await(() -> drains(0).equals(List.of("of:2")));
        assertEquals(Files.readString(latest), Files.readString(ordersPath(stale)));

        Files.delete(ordersPath(stale));
        await(() -> Files.exists(ordersPath(stale)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLateNodesFileGivesTheModeUnlessTheStoreHasOne(boolean stored) throws IOException {
        OrderFile.write(Rig.file(folder.resolve("n1").resolve(OrderFile.NAME)), draining(true), true);
        if (stored) {
            cluster.settings.put("mode", "active");
        }
        start(0);
        start(1);

        await(() -> drains(0).equals(List.of("of:2")));
        assertEquals(stored ? "active" : "observe", cluster.settings.get("mode"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void atDeactivationAFollowerClearsUpOnlyForADeadLeader(boolean dead) {
        ScmptcpManager leader = start(0);
        ScmptcpManager follower = start(1);
        Meter meter = DefaultMeter.builder().forDevice(DeviceId.deviceId("of:1")).fromApp(leader.appId)
                .withCellId(MeterId.meterId(1)).withBands(List.of(mock(Band.class))).build();
        when(follower.meters.getAllMeters()).thenReturn(List.of(meter));
        if (dead) {
            cluster.messages.cutOff.add(leader.election.self());
        }
        deactivate(follower);
        stop(1);
        verify(follower.meters, times(dead ? 1 : 0)).withdraw(any(), eq(meter.meterCellId()));
        cluster.messages.cutOff.clear();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void theShieldStaysUpOnlyForASuccessor(int nodes) {
        try (RecordFile file = new RecordFile(folder.resolve("n0").resolve(RecordFile.NAME), new FaultLog())) {
            file.put("shield", new byte[] {2, 0});
            file.put("connection/1", ConnectionCodec.encode(Rig.connection(1)));
        }
        ScmptcpManager first = node(0);
        ConfigProperty unset = ConfigProperty.defineProperty(RuleShield.PROPERTY, ConfigProperty.Type.BOOLEAN, "", "");
        when(first.components.getProperty(any(), any())).thenReturn(ConfigProperty.setProperty(unset, "tRUE"));
        // On a slow machine the recovery may end first, and then another thread lowers it.
        List<Thread> lowerers = new CopyOnWriteArrayList<>();
        doAnswer(call -> lowerers.add(Thread.currentThread())).when(first.components).unsetProperty(any(), any());
        start(0, first);
        if (nodes > 1) {
            start(1);
            await(first.election::hasOtherCandidates);
        }
        stop(0);
        assertTrue(nodes > 1 ? !lowerers.contains(Thread.currentThread()) : lowerers.size() == 1, lowerers::toString);
    }

    @Test
    void aNewLeaderLeavesTheClustersSflowAddressThoughItCannotListenThere() throws IOException {
        try (DatagramSocket taken = new DatagramSocket(new InetSocketAddress("127.0.0.1", 0))) {
            String address = "127.0.0.1:" + taken.getLocalPort();
            cluster.settings.put("sflowAddress", address);
            assertEquals("sflowOff", Iterables.getOnlyElement(start(0).warnings()).kind());
            assertEquals(address, cluster.settings.get("sflowAddress"));
        }
    }

    @Test
    void packetsAreTakenOnlyInTheModeActive() {
        ScmptcpManager node = start(0);
        int processors = arguments(node.packets, "addProcessor").size();
        at(0).configure(Map.of("mode", "observe"));
        assertEquals(3, arguments(node.packets, "removeProcessor").size());
        at(0).configure(Map.of("mode", "active"));
        assertEquals(processors + 3, arguments(node.packets, "addProcessor").size());
    }

    private static StoredOrders draining(boolean observing) {
        return StoredOrders.of(observing, List.of(), List.of(Drain.ofSwitch("of:2", 1)));
    }

    private static void deactivate(ScmptcpManager node) {
        ArgumentCaptor<Runnable> hook = ArgumentCaptor.forClass(Runnable.class);
        verify(node.applications).registerDeactivateHook(any(), hook.capture());
        hook.getValue().run();
    }

    @Test
    void packetRequestsOfAnEarlierReleaseAreCancelled() {
        cluster = new FakeCluster(1);
        ScmptcpManager node = node(0);
        List<PacketRequest> requests = Stream.of(1, 2).map(id -> new DefaultPacketRequest(
                DefaultTrafficSelector.emptySelector(), PacketPriority.REACTIVE, new DefaultApplicationId(id, "app"),
                NodeId.nodeId("any"), Optional.empty())).collect(toList());
        when(node.packets.getRequests()).thenReturn(requests);

        start(0, node);

        assertEquals(Set.of(requests.get(0)), arguments(node.packetStore, "cancelPackets"));
    }
}
