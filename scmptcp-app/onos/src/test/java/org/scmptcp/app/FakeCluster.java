package org.scmptcp.app;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.google.common.util.concurrent.Uninterruptibles;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.onlab.packet.IpAddress;
import org.onosproject.cfg.ConfigProperty;
import org.onosproject.cluster.ClusterMetadata;
import org.onosproject.cluster.ControllerNode;
import org.onosproject.cluster.DefaultControllerNode;
import org.onosproject.cluster.Leader;
import org.onosproject.cluster.Leadership;
import org.onosproject.cluster.NodeId;
import org.onosproject.core.DefaultApplicationId;
import org.onosproject.net.DefaultDevice;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.provider.ProviderId;
import org.onosproject.store.atomix.primitives.impl.EventuallyConsistentMapBuilderImpl;
import org.onosproject.store.service.StorageException;

/** The ONOS of each node: an election, messages, settings and real eventually consistent maps. The rest are mocks. */
final class FakeCluster {
    final FakeMessages messages = new FakeMessages();
    final List<NodeId> ids;
    /** Those that have been set. */
    final Map<String, String> settings = new ConcurrentHashMap<>();

    private final List<NodeId> candidates = new ArrayList<>();
    private Leader leader;
    private long terms;

    FakeCluster(int size) {
        ids = IntStream.range(0, size).mapToObj(index -> new NodeId("n" + index)).collect(toList());
    }

    /** The test's own timeout ends a wait in vain. A refusal counts as not yet. */
    static void await(BooleanSupplier condition) {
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

    /** A lone node that masters one switch. */
    static Onos masterOf(DeviceId id) {
        return master(new FakeCluster(1).onos(0), id);
    }

    static Onos master(Onos onos, DeviceId id) {
        Device device = new DefaultDevice(ProviderId.NONE, id, Device.Type.SWITCH, "", "", "", "", null);
        when(onos.devices.getAvailableDevices()).thenReturn(List.of(device));
        when(onos.devices.getDevice(id)).thenReturn(device);
        when(onos.mastership.isLocalMaster(id)).thenReturn(true);
        return onos;
    }

    Onos onos(int index) {
        NodeId id = ids.get(index);
        Onos onos = new Onos();
        for (Field field : Onos.class.getDeclaredFields()) {
            try {
                field.set(onos, mock(field.getType()));
            } catch (IllegalAccessException e) {
                throw new AssertionError(e);
            }
        }
        onos.messages = messages.of(id);
        when(onos.core.registerApplication(any())).thenReturn(new DefaultApplicationId(1, "app"));
        doReturn(mock(ClusterMetadata.class)).when(onos.metadata).getClusterMetadata();
        when(onos.cluster.getLocalNode()).thenReturn(node(id));
        when(onos.cluster.getNodes()).thenReturn(ids.stream().map(FakeCluster::node).collect(toSet()));
        doAnswer(call -> elect(id, () -> candidates.contains(id) || candidates.add(id)))
                .when(onos.leadership).runForLeadership(Election.TOPIC);
        doAnswer(call -> elect(id, () -> true)).when(onos.leadership).getLeadership(Election.TOPIC);
        doAnswer(call -> expire(id)).when(onos.leadership).withdraw(Election.TOPIC);
        doAnswer(call -> settings.put(call.getArgument(1), call.getArgument(2)))
                .when(onos.components).setProperty(any(), any(), any());
        when(onos.components.getProperties(any())).thenAnswer(call -> settings.entrySet().stream()
                .map(set -> ConfigProperty.setProperty(ConfigProperty.defineProperty(
                        set.getKey(), ConfigProperty.Type.STRING, "", ""), set.getValue()))
                .collect(toSet()));
        Supplier<List<NodeId>> peers = () -> ids.stream().filter(other -> !other.equals(id)).collect(toList());
        when(onos.storage.eventuallyConsistentMapBuilder())
                .thenAnswer(call -> new EventuallyConsistentMapBuilderImpl<>(id, onos.messages, null, peers, peers));
        return onos;
    }

    synchronized List<NodeId> candidates() {
        return List.copyOf(candidates);
    }

    /** The store ends a node's session, and does not tell it. */
    synchronized Leadership expire(NodeId id) {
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
        return new Leadership(Election.TOPIC, leader, candidates);
    }

    private static ControllerNode node(NodeId id) {
        return new DefaultControllerNode(id, IpAddress.valueOf("127.0.0.1"));
    }
}
