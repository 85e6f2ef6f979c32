package org.scmptcp.app.testing;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.onlab.packet.IpAddress;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.cfg.ConfigProperty;
import org.onosproject.cluster.ClusterService;
import org.onosproject.cluster.ControllerNode;
import org.onosproject.cluster.DefaultControllerNode;
import org.onosproject.cluster.Leader;
import org.onosproject.cluster.Leadership;
import org.onosproject.cluster.LeadershipService;
import org.onosproject.cluster.NodeId;
import org.onosproject.mastership.MastershipService;
import org.onosproject.net.DefaultDevice;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.provider.ProviderId;
import org.onosproject.store.atomix.primitives.impl.EventuallyConsistentMapBuilderImpl;
import org.onosproject.store.service.StorageException;
import org.onosproject.store.service.StorageService;
import org.scmptcp.api.ScmptcpService;

/** What the nodes' ONOS shares: an election, messages, settings and real eventually consistent maps. */
public final class FakeCluster {
    public final FakeMessages messages = new FakeMessages();
    public final List<NodeId> ids;
    /** Those that have been set. */
    public final Map<String, String> settings = new ConcurrentHashMap<>();

    private final List<NodeId> candidates = new ArrayList<>();
    private Leader leader;
    private long terms;

    public FakeCluster(int size) {
        ids = IntStream.range(0, size).mapToObj(index -> new NodeId("n" + index)).collect(toList());
    }

    /** The test's own timeout ends a wait in vain. A refusal counts as not yet. */
    public static void await(BooleanSupplier condition) {
        while (!Thread.currentThread().isInterrupted()) {
            try {
                if (condition.getAsBoolean()) {
                    return;
                }
            } catch (IllegalStateException e) {
                Thread.yield();
            }
            Uninterruptibles.sleepUninterruptibly(5, TimeUnit.MILLISECONDS);
        }
        throw new AssertionError("the condition never came true");
    }

    /** Gives a node one switch. */
    public static void master(DeviceService devices, MastershipService mastership, DeviceId id) {
        Device device = new DefaultDevice(ProviderId.NONE, id, Device.Type.SWITCH, "", "", "", "", null);
        when(devices.getAvailableDevices()).thenReturn(List.of(device));
        when(devices.getDevice(id)).thenReturn(device);
        when(mastership.isLocalMaster(id)).thenReturn(true);
    }

    public ClusterService cluster(int index) {
        ClusterService cluster = mock(ClusterService.class);
        when(cluster.getLocalNode()).thenReturn(node(ids.get(index)));
        when(cluster.getNodes()).thenReturn(ids.stream().map(FakeCluster::node).collect(toSet()));
        return cluster;
    }

    public LeadershipService leadership(int index) {
        NodeId id = ids.get(index);
        LeadershipService service = mock(LeadershipService.class);
        doAnswer(call -> elect(id, () -> candidates.contains(id) || candidates.add(id)))
                .when(service).runForLeadership(ScmptcpService.APP_NAME);
        doAnswer(call -> elect(id, () -> true)).when(service).getLeadership(ScmptcpService.APP_NAME);
        doAnswer(call -> expire(id)).when(service).withdraw(ScmptcpService.APP_NAME);
        return service;
    }

    public ComponentConfigService components() {
        ComponentConfigService service = mock(ComponentConfigService.class);
        doAnswer(call -> settings.put(call.getArgument(1), call.getArgument(2)))
                .when(service).setProperty(any(), any(), any());
        doAnswer(call -> settings.remove(call.<String>getArgument(1))).when(service).unsetProperty(any(), any());
        when(service.getProperties(any())).thenAnswer(call -> settings.entrySet().stream()
                .map(set -> ConfigProperty.setProperty(ConfigProperty.defineProperty(
                        set.getKey(), ConfigProperty.Type.STRING, "", ""), set.getValue()))
                .collect(toSet()));
        return service;
    }

    public StorageService storage(int index) {
        NodeId id = ids.get(index);
        Supplier<List<NodeId>> peers = () -> ids.stream().filter(other -> !other.equals(id)).collect(toList());
        StorageService storage = mock(StorageService.class);
        when(storage.eventuallyConsistentMapBuilder())
                .thenAnswer(call -> new EventuallyConsistentMapBuilderImpl<>(id, messages.of(id), null, peers, peers));
        return storage;
    }

    public synchronized List<NodeId> candidates() {
        return List.copyOf(candidates);
    }

    /** The store ends a node's session, and does not tell it. */
    public synchronized Leadership expire(NodeId id) {
        candidates.remove(id);
        return outcome();
    }

    private synchronized Leadership elect(NodeId id, BooleanSupplier change) {
        if (messages.cutOff.contains(id)) {
            throw new StorageException.Timeout();
        }
        change.getAsBoolean();
        return outcome();
    }

    private Leadership outcome() {
        if (leader == null || !candidates.contains(leader.nodeId())) {
            leader = candidates.isEmpty() ? null : new Leader(candidates.get(0), ++terms, System.currentTimeMillis());
        }
        return new Leadership(ScmptcpService.APP_NAME, leader, candidates);
    }

    private static ControllerNode node(NodeId id) {
        return new DefaultControllerNode(id, IpAddress.valueOf("127.0.0.1"));
    }
}
