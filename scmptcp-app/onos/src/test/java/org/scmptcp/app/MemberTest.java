package org.scmptcp.app;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockingDetails;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;
import static org.scmptcp.api.ScmptcpException.Kind.NOT_FOUND;
import static org.scmptcp.app.FakeCluster.await;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.ArgumentCaptor;
import org.onlab.packet.VlanId;
import org.onosproject.cluster.NodeId;
import org.onosproject.core.DefaultApplicationId;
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
import org.osgi.framework.BundleContext;
import org.scmptcp.api.DrainInfo;
import org.scmptcp.api.NodeInfo;
import org.scmptcp.api.ScmptcpEvent;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Status;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.operate.Drain;

/** Whole nodes, on a fake cluster. */
@Timeout(60)
class MemberTest {
    private static final Map<String, Object> NO_SFLOW = Map.of("sflowAddress", "");

    @TempDir
    Path folder;
    private final Set<Thread> threadsBefore = threads();
    private final Map<Integer, Member> running = new HashMap<>();
    private FakeCluster cluster = new FakeCluster(3);

    private static Set<Thread> threads() {
        return Thread.getAllStackTraces().keySet().stream().filter(thread -> thread.getName().contains("scmptcp"))
                .collect(toSet());
    }

    private Member start(int index) {
        Member member = new Member(cluster.onos(index), folder.resolve("n" + index), NO_SFLOW);
        running.put(index, member);
        member.start();
        return member;
    }

    private void stop(int index) {
        Member member = running.remove(index);
        member.stop();
        assertEquals(0, member.faults.count());
        for (Object service : List.of(member.onos.leadership, member.onos.devices, member.onos.links, member.onos.hosts,
                member.onos.configs, member.onos.flowRules, member.onos.intents, member.onos.packets,
                member.onos.mastership)) {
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
        return running.get(index).front.service;
    }

    private List<String> drains(int index) {
        return Lists.transform(at(index).drains(), DrainInfo::id);
    }

    private List<NodeInfo.Role> roles(int index) {
        return Lists.transform(at(index).status().nodes(), NodeInfo::role);
    }

    private void giveNetwork(int leader) {
        running.get(leader).term().desk.call((engine, nowMs) -> engine.topologyChanged(nowMs, Rig.TOPOLOGY));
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
        Member member = start(0);
        assertEquals(Optional.of("n0"), at(0).status().leader());
        giveNetwork(0);
        at(0).drain("of:1");

        verify(member.onos.leadership).runForLeadership(any());
        verify(member.onos.storage, never()).eventuallyConsistentMapBuilder();
        try (Stream<Path> files = Files.list(folder.resolve("n0"))) {
            assertEquals(List.of(member.ordersPath), files.collect(toList()));
        }
    }

    @Test
    void aNodeWhoseOrdersAreDamagedObservesAndKeepsThatWhenTheyAreRepaired() throws IOException {
        cluster = new FakeCluster(1);
        Path path = folder.resolve("n0").resolve(OrderFile.DEFAULT.getFileName());
        OrderFile file = new OrderFile(path, Rig.UNGUARDED);
        StoredOrders standing = StoredOrders.of(true, List.of(), List.of(Drain.ofSwitch("of:2", 1)));
        Files.createDirectories(path.getParent());
        Files.writeString(path, "{\"format\": 1, \"observing\": tr");
        Member member = start(0);
        assertEquals(Status.Mode.OBSERVE, at(0).status().mode());

        file.write(standing, true);
        await(() -> drains(0).equals(List.of("of:2")));
        member.term().orders.sync();
        assertEquals(List.of(Status.Mode.OBSERVE, standing), List.of(at(0).status().mode(), file.read()));
    }

    @Test
    void aFailedActivationLeavesNothing() {
        ScmptcpManager manager = new ScmptcpManager();
        manager.onos = cluster.onos(0);
        doThrow(new IllegalStateException("no links")).when(manager.onos.links).addListener(any());
        assertEquals("no links", assertThrows(IllegalStateException.class,
                () -> manager.activate(mock(BundleContext.class), NO_SFLOW)).getMessage());
    }

    @Test
    void aFollowersFiltersReachTheLeaderAndOutlastBoth() {
        Member first = start(0);
        Member second = start(1);
        Onos onos = cluster.onos(2);
        DeviceId id = DeviceId.deviceId("of:1");
        FakeCluster.master(onos, id);
        FlowRule rule = DefaultFlowRule.builder().forDevice(id).fromApp(new DefaultApplicationId(9, "other"))
                .withSelector(DefaultTrafficSelector.builder().matchVlanId(VlanId.ANY).build()).withPriority(50_000)
                .makePermanent().build();
        when(onos.flowRules.getFlowEntries(id)).thenReturn(List.of(new DefaultFlowEntry(rule)));
        running.put(2, new Member(onos, folder.resolve("n2"), NO_SFLOW));
        running.get(2).start();
        await(() -> first.term().filters.barsAll(Rig.LINK.src()));

        stop(2);
        await(() -> second.records.of(Mandate.revoked()).all().containsKey("filters/of:1"));
        stop(0);
        await(() -> second.office.serving().isPresent());
        assertTrue(second.term().filters.barsAll(Rig.LINK.src()));
    }

    @Test
    void aLeaderThatIsCutOffStopsAndItsSuccessorHasItsOrders() {
        Member first = start(0);
        Member second = start(1);
        start(2);
        giveNetwork(0);
        List<ScmptcpEvent> heard = new CopyOnWriteArrayList<>();
        at(2).addListener(heard::add);
        at(1).drain("of:1");
        Rig.assertRefused(NOT_FOUND, "target", () -> at(2).restore("of:2"));
        second.relay.packet(Packet.copy(Rig.ROUTE.source(), new byte[3]));
        await(() -> at(2).status().counters().get("truncated") == 1 && !heard.isEmpty());
        Term old = first.term();

        cluster.messages.cutOff.add(first.id);
        await(() -> second.liaison.leader().isEmpty());
        assertTrue(assertThrows(IllegalStateException.class, at(1)::status).getMessage().contains("no leader yet"));
        await(() -> first.office.serving().isEmpty());
        List<String> done = new CopyOnWriteArrayList<>();
        old.loop.run(() -> done.add("too late"));
        assertThrows(IOException.class,
                () -> first.guard(old.mandate).change(first.ordersPath, true, () -> done.add("written")));

        cluster.expire(first.id);
        await(() -> roles(2).equals(List.of(NodeInfo.Role.ABSENT, NodeInfo.Role.LEADER, NodeInfo.Role.FOLLOWER)));
        assertEquals(List.of("of:1"), drains(2));
        at(2).restore("of:1");
        await(() -> heard.stream().anyMatch(event -> event.type() == ScmptcpEvent.Type.RESTORED));

        cluster.messages.cutOff.clear();
        await(() -> drains(0).isEmpty() && first.files.editions().equals(second.files.editions()));
        assertEquals(List.of(), done);
    }

    @Test
    void afterARestartOfAllTheLatestOrdersWinWhoeverComesFirst() throws IOException {
        Path latest = folder.resolve("n1").resolve(OrderFile.DEFAULT.getFileName());
        new OrderFile(latest, Rig.UNGUARDED)
                .write(StoredOrders.of(false, List.of(), List.of(Drain.ofSwitch("of:2", 1))), true);
        Member stale = start(0);
        assertEquals(List.of(), drains(0));
        // As when a pin expires, or the mode is noted.
        new OrderFile(stale.ordersPath, stale.guard(stale.term().mandate)).write(StoredOrders.NONE, false);
        start(1);
        await(() -> drains(0).equals(List.of("of:2")));
        assertEquals(Files.readString(latest), Files.readString(stale.ordersPath));

        Files.delete(stale.ordersPath);
        await(() -> Files.exists(stale.ordersPath));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLateNodesFileGivesTheModeUnlessTheStoreHasOne(boolean stored) throws IOException {
        new OrderFile(folder.resolve("n1").resolve(OrderFile.DEFAULT.getFileName()), Rig.UNGUARDED)
                .write(StoredOrders.of(true, List.of(), List.of(Drain.ofSwitch("of:2", 1))), true);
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
        Member leader = start(0);
        Member follower = start(1);
        Meter meter = DefaultMeter.builder().forDevice(DeviceId.deviceId("of:1")).fromApp(leader.appId)
                .withCellId(MeterId.meterId(1)).withBands(List.of(mock(Band.class))).build();
        when(follower.onos.meters.getAllMeters()).thenReturn(List.of(meter));
        if (dead) {
            cluster.messages.cutOff.add(leader.id);
        }
        deactivate(follower);
        stop(1);
        verify(follower.onos.meters, times(dead ? 1 : 0)).withdraw(any(), eq(meter.meterCellId()));
        cluster.messages.cutOff.clear();
    }

    private static void deactivate(Member member) {
        ArgumentCaptor<Runnable> hook = ArgumentCaptor.forClass(Runnable.class);
        verify(member.onos.applications).registerDeactivateHook(any(), hook.capture());
        hook.getValue().run();
    }

    @Test
    void packetRequestsOfAnEarlierReleaseAreCancelled() {
        cluster = new FakeCluster(1);
        Onos onos = cluster.onos(0);
        List<PacketRequest> requests = Stream.of(1, 2).map(id -> new DefaultPacketRequest(
                DefaultTrafficSelector.emptySelector(), PacketPriority.REACTIVE, new DefaultApplicationId(id, "app"),
                NodeId.nodeId("any"), Optional.empty())).collect(toList());
        when(onos.packets.getRequests()).thenReturn(requests);

        running.put(0, new Member(onos, folder, NO_SFLOW));
        running.get(0).start();

        assertEquals(Set.of(requests.get(0)), arguments(onos.packetStore, "cancelPackets"));
    }
}
