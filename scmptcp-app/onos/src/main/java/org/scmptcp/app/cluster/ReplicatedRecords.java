package org.scmptcp.app.cluster;

import static java.util.stream.Collectors.toList;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.onlab.util.KryoNamespace;
import org.onosproject.cluster.ClusterService;
import org.onosproject.cluster.ControllerNode;
import org.onosproject.cluster.NodeId;
import org.onosproject.store.LogicalTimestamp;
import org.onosproject.store.service.EventuallyConsistentMap;
import org.onosproject.store.service.EventuallyConsistentMapEvent;
import org.onosproject.store.service.StorageService;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Worker;
import org.scmptcp.app.store.Records;

/**
 * Keeps every node's own records like the leader's, through an eventually consistent map.
 *
 * <p>That map repairs itself and drops its tombstones only while it is hardly written to. So it has none of its own
 * here, and no removal leaves a node. A value starts with a stamp, which is a generation and a count, so a successor's
 * writes beat a deposed leader's. A stamp alone is a tombstone. At times the leader writes all its records anew, and
 * then a floor: every node drops what is stamped below it, tombstones included.
 *
 * <p>ONOS leaves one idle thread of the map's, a {@code SlidingWindowCounter}, behind at each deactivation.
 */
public final class ReplicatedRecords {
    /** Or as many as there are records, so that writing all anew at most doubles the work. */
    static final int MAX_TOMBSTONES = 4096;

    /** The number is the format. */
    private static final String NAME = "scmptcp-records-1";
    private static final String FLOOR = "";
    private static final byte[] GONE = {};
    private static final int COUNT_BITS = 40;
    private static final int MAX_PENDING = 100_000;
    private static final long SEND_MS = 20;
    private static final long COMPARE_S = 30;

    private final Records own;
    private final StorageService storage;
    private final ClusterService cluster;
    private final FaultLog faults;
    /** The map's own work runs here too, which keeps its updates in order. */
    private final Worker thread;
    private final Map<String, byte[]> pending = new ConcurrentHashMap<>();
    private final AtomicBoolean resendDue = new AtomicBoolean();
    private final Object connecting = new Object();
    private volatile EventuallyConsistentMap<String, byte[]> map;
    private LeaderLease lease;
    /** The last stamp that this node gave. What is stamped no later is of no interest to it. */
    private long stamp;
    private long floor;
    private int tombstonesLeft;
    /** Whom the map tells of the change that is being made. */
    private List<NodeId> audience = List.of();

    public ReplicatedRecords(Records own, StorageService storage, ClusterService cluster, FaultLog faults) {
        this.own = own;
        this.storage = storage;
        this.cluster = cluster;
        this.faults = faults;
        thread = new Worker("replication", 1, faults);
    }

    /** Joins the map, unless that is done, and returns with what the others hold. A single node never needs to. */
    void connect() {
        synchronized (connecting) {
            if (map != null) {
                return;
            }
            map = storage.<String, byte[]>eventuallyConsistentMapBuilder().withName(NAME)
                    .withSerializer(KryoNamespace.newBuilder().register(NodeId.class))
                    .withTimestampProvider((key, value) -> value == null ? null : new LogicalTimestamp(stampOf(value)))
                    .withPeerUpdateFunction((key, value) -> audience).withTombstonesDisabled()
                    .withAntiEntropyPeriod(COMPARE_S, TimeUnit.SECONDS)
                    .withEventExecutor(thread).withCommunicationExecutor(thread).withBackgroundExecutor(thread).build();
            map.addListener(event -> faults.guarded(() -> changed(event)));
            thread.every(SEND_MS, this::send);
        }
    }

    public void stop() {
        synchronized (this) {
            lease = null;
        }
        if (map != null) {
            map.destroy();
        }
        thread.stop();
    }

    /** From now on this node's records are the true ones. */
    synchronized void lead(LeaderLease newLease) {
        lease = newLease;
        // ONOS counts terms from 1 again when it is upgraded.
        stamp = Math.max(newLease.term, (Math.max(stamp, floor) >>> COUNT_BITS) + 1) << COUNT_BITS;
        resend();
    }

    /** In this node's copy of the map, tombstones included. */
    int entries() {
        return map.size();
    }

    /** For a node that may have missed something. */
    void resend() {
        resendDue.set(true);
    }

    /** The records as a term sees them. Once its lease is revoked, it changes nothing. */
    public Records of(LeaderLease holder) {
        return new Records() {
            @Override
            public void put(String key, byte[] value) {
                if (!holder.isRevoked()) {
                    own.put(key, value);
                    queue(key, value);
                }
            }

            @Override
            public void remove(String key) {
                if (!holder.isRevoked()) {
                    own.remove(key);
                    queue(key, GONE);
                }
            }

            @Override
            public Map<String, byte[]> all() {
                return own.all();
            }

        };
    }

    private void queue(String key, byte[] value) {
        if (map == null) {
            return;
        }
        if (pending.size() < MAX_PENDING) {
            pending.put(key, value);
        } else {
            resend();
        }
    }

    synchronized void send() {
        if (lease == null || !lease.isValid()) {
            return;
        }
        boolean all = resendDue.getAndSet(false) || tombstonesLeft <= 0;
        if (!all && pending.isEmpty()) {
            return;
        }
        audience = cluster.getNodes().stream().map(ControllerNode::id).collect(toList());
        try {
            if (all) {
                sendAll();
            } else {
                List.copyOf(pending.keySet()).forEach(key -> publish(key, pending.remove(key)));
            }
        } finally {
            audience = List.of();
        }
    }

    private void sendAll() {
        pending.clear();
        Map<String, byte[]> records = own.all();
        long first = stamp + 1;
        records.forEach(this::publish);
        publish(FLOOR, ByteBuffer.allocate(Long.BYTES + Integer.BYTES).putLong(first).putInt(records.size()).array());
        tombstonesLeft = Math.max(MAX_TOMBSTONES, records.size());
    }

    private void publish(String key, byte[] value) {
        tombstonesLeft -= value.length == 0 ? 1 : 0;
        map.put(key, Bytes.concat(Longs.toByteArray(++stamp), value));
    }

    private synchronized void changed(EventuallyConsistentMapEvent<String, byte[]> event) {
        if (event.type() != EventuallyConsistentMapEvent.Type.PUT) {
            return;
        }
        byte[] value = event.value();
        if (event.key().equals(FLOOR)) {
            ByteBuffer fields = ByteBuffer.wrap(value, Long.BYTES, value.length - Long.BYTES);
            long first = fields.getLong();
            int count = fields.getInt();
            floor = Math.max(floor, first);
            // Afterwards, since the rest of this batch of updates may hold records that were sent before it.
            thread.execute(() -> sweep(first, count));
        } else if (stampOf(value) < floor) {
            map.remove(event.key(), value);
        } else if (stampOf(value) > stamp && value.length == Long.BYTES) {
            own.remove(event.key());
        } else if (stampOf(value) > stamp) {
            own.put(event.key(), Arrays.copyOfRange(value, Long.BYTES, value.length));
        }
    }

    private synchronized void sweep(long first, int count) {
        if (first < floor || thread.isShutdown()) {
            return;
        }
        Set<String> current = new HashSet<>();
        for (Map.Entry<String, byte[]> entry : map.entrySet()) {
            if (stampOf(entry.getValue()) < floor) {
                map.remove(entry.getKey(), entry.getValue());
            } else if (!entry.getKey().equals(FLOOR)) {
                current.add(entry.getKey());
            }
        }
        // If some have not come, an old record is better than none.
        if (first > stamp && current.size() >= count) {
            own.all().keySet().stream().filter(key -> !current.contains(key)).forEach(own::remove);
        }
    }

    private static long stampOf(byte[] value) {
        return Longs.fromByteArray(value);
    }
}
