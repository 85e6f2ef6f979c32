package org.scmptcp.runtime.meter;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.onlab.util.KryoNamespace;
import org.onosproject.component.ComponentService;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.DeviceId;
import org.onosproject.net.meter.Band;
import org.onosproject.net.meter.DefaultBand;
import org.onosproject.net.meter.DefaultMeter;
import org.onosproject.net.meter.Meter;
import org.onosproject.net.meter.MeterCellId;
import org.onosproject.net.meter.MeterEvent;
import org.onosproject.net.meter.MeterFailReason;
import org.onosproject.net.meter.MeterFeatures;
import org.onosproject.net.meter.MeterId;
import org.onosproject.net.meter.MeterKey;
import org.onosproject.net.meter.MeterOperation;
import org.onosproject.net.meter.MeterScope;
import org.onosproject.net.meter.MeterState;
import org.onosproject.net.meter.MeterStore;
import org.onosproject.net.meter.MeterStoreDelegate;
import org.onosproject.net.meter.MeterStoreResult;
import org.onosproject.store.AbstractStore;
import org.onosproject.store.serializers.KryoNamespaces;
import org.onosproject.store.service.ConsistentMap;
import org.onosproject.store.service.MapEvent;
import org.onosproject.store.service.MapEventListener;
import org.onosproject.store.service.Serializer;
import org.onosproject.store.service.StorageService;
import org.onosproject.store.service.Versioned;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * Keeps the cluster's OpenFlow meters, as many as each switch says that it can hold. The published store is that of
 * ONOS 2.4, on which the meter manager of 2.5 cannot run.
 */
@Component(immediate = true, service = MeterStore.class)
public final class SharedMeterStore extends AbstractStore<MeterEvent, MeterStoreDelegate> implements MeterStore {
    private static final Serializer SERIALIZER = Serializer.using(KryoNamespace.newBuilder()
            .register(KryoNamespaces.API)
            .register(MeterKey.class, DefaultMeter.class, DefaultBand.class, Band.Type.class, MeterState.class,
                    Meter.Unit.class)
            .build());

    @Reference
    private StorageService storage;
    @Reference
    private ComponentService components;

    private final MapEventListener<MeterKey, DefaultMeter> listener = this::changed;
    /** Each switch is connected to every node, so each node hears this for itself. */
    private final Map<DeviceId, Long> highestIds = new ConcurrentHashMap<>();
    /** This node's requests that no poll has confirmed yet. */
    private final Map<MeterKey, CompletableFuture<MeterStoreResult>> awaited = new ConcurrentHashMap<>();
    /** What the map's events have told, so that a poll of one switch does not read the meters of all. */
    private final Table<DeviceId, MeterKey, Meter> bySwitch = HashBasedTable.create();
    private ConsistentMap<MeterKey, DefaultMeter> meters;
    private ConsistentMap<MeterKey, Boolean> allocated;

    @Activate
    void activate() {
        // Its configuration keeps it from starting, and ONOS is not READY while it is awaited.
        components.deactivate(null, "org.onosproject.store.meter.impl.DistributedMeterStore");
        meters = map("runtime-meters");
        allocated = map("runtime-meter-ids");
        meters.addListener(listener);
        Collection<Meter> stored = getAllMeters();
        synchronized (bySwitch) {
            stored.forEach(meter -> bySwitch.row(meter.deviceId()).putIfAbsent(key(meter), meter));
        }
    }

    @Deactivate
    void deactivate() {
        meters.removeListener(listener);
    }

    @Override
    public CompletableFuture<MeterStoreResult> addOrUpdateMeter(Meter meter) {
        CompletableFuture<MeterStoreResult> result = await(meter);
        meters.put(key(meter), (DefaultMeter) meter);
        return result;
    }

    @Override
    public CompletableFuture<MeterStoreResult> deleteMeter(Meter meter) {
        CompletableFuture<MeterStoreResult> result = await(meter);
        if (update(meter, stored -> stored.setState(MeterState.PENDING_REMOVE)) == null) {
            finish(meter, MeterStoreResult.success());
        }
        return result;
    }

    @Override
    public Meter updateMeterState(Meter polled) {
        return update(polled, stored -> {
            if (stored.state() == MeterState.PENDING_ADD) {
                stored.setState(polled.state());
            }
            stored.setProcessedPackets(polled.packetsSeen());
            stored.setProcessedBytes(polled.bytesSeen());
            stored.setLife(polled.life());
            stored.setReferenceCount(polled.referenceCount());
        });
    }

    /** Only a request that was made on the switch's master learns of the failure. The next poll tries again. */
    @Override
    public void failedMeter(MeterOperation operation, MeterFailReason reason) {
        finish(operation.meter(), MeterStoreResult.fail(reason));
    }

    @Override
    public Meter getMeter(MeterKey key) {
        return Versioned.valueOrNull(meters.get(key));
    }

    @Override
    public Collection<Meter> getAllMeters() {
        return List.copyOf(meters.asJavaMap().values());
    }

    @Override
    public Collection<Meter> getAllMeters(DeviceId device) {
        synchronized (bySwitch) {
            return List.copyOf(bySwitch.row(device).values());
        }
    }

    @Override
    public Collection<Meter> getAllMeters(DeviceId device, MeterScope scope) {
        return scope.isGlobal() ? getAllMeters(device) : List.of();
    }

    @Override
    public void purgeMeter(Meter meter) {
        synchronized (bySwitch) {
            bySwitch.remove(meter.deviceId(), key(meter));
        }
        if (meters.remove(key(meter)) != null) {
            allocated.remove(key(meter));
        }
    }

    @Override
    public void purgeMeters(DeviceId device) {
        getAllMeters(device).forEach(this::purgeMeter);
    }

    @Override
    public void purgeMeters(DeviceId device, ApplicationId app) {
        getAllMeters(device).stream().filter(meter -> app.equals(meter.appId())).forEach(this::purgeMeter);
    }

    /** Returns the lowest free id, or null if the switch has none. */
    @Override
    public MeterCellId allocateMeterId(DeviceId device, MeterScope scope) {
        Set<MeterKey> taken = getAllMeters(device).stream().map(SharedMeterStore::key).collect(Collectors.toSet());
        for (long index = 1; index <= highestIds.getOrDefault(device, 0L); index++) {
            MeterCellId id = MeterId.meterId(index);
            MeterKey key = MeterKey.key(device, id);
            if (!taken.contains(key) && allocated.putIfAbsent(key, true) == null) {
                return id;
            }
        }
        return null;
    }

    @Override
    @SuppressWarnings("deprecation")
    public void freeMeterId(DeviceId device, MeterId id) {
        allocated.remove(MeterKey.key(device, (MeterCellId) id));
    }

    /** Ids are always allocated here. */
    @Override
    public boolean userDefinedIndexMode(boolean enable) {
        return false;
    }

    @Override
    public MeterStoreResult storeMeterFeatures(MeterFeatures features) {
        highestIds.put(features.deviceId(), features.endIndex());
        return MeterStoreResult.success();
    }

    @Override
    public MeterStoreResult storeMeterFeatures(Collection<MeterFeatures> features) {
        features.forEach(this::storeMeterFeatures);
        return MeterStoreResult.success();
    }

    @Override
    public MeterStoreResult deleteMeterFeatures(DeviceId device) {
        highestIds.remove(device);
        return MeterStoreResult.success();
    }

    @Override
    public MeterStoreResult deleteMeterFeatures(Collection<MeterFeatures> features) {
        features.forEach(each -> deleteMeterFeatures(each.deviceId()));
        return MeterStoreResult.success();
    }

    private void changed(MapEvent<MeterKey, DefaultMeter> event) {
        Meter before = Versioned.valueOrNull(event.oldValue());
        Meter now = Versioned.valueOrNull(event.newValue());
        synchronized (bySwitch) {
            bySwitch.row(event.key().deviceId()).compute(event.key(), (key, old) -> now);
        }
        if (now == null) {
            finish(before, MeterStoreResult.success());
            notifyDelegate(new MeterEvent(MeterEvent.Type.METER_REMOVED, before));
        } else if (now.state() == MeterState.PENDING_ADD) {
            notifyDelegate(new MeterEvent(MeterEvent.Type.METER_ADD_REQ, now));
        } else if (now.state() == MeterState.PENDING_REMOVE) {
            notifyDelegate(new MeterEvent(MeterEvent.Type.METER_REM_REQ, now));
        } else if (before != null && before.state() == MeterState.PENDING_ADD) {
            finish(now, MeterStoreResult.success());
            notifyDelegate(new MeterEvent(MeterEvent.Type.METER_ADDED, now));
        } else if (now.referenceCount() == 0) {
            notifyDelegate(new MeterEvent(MeterEvent.Type.METER_REFERENCE_COUNT_ZERO, now));
        }
    }

    private Meter update(Meter meter, Consumer<DefaultMeter> change) {
        return Versioned.valueOrNull(meters.computeIfPresent(key(meter), (key, stored) -> {
            change.accept(stored);
            return stored;
        }));
    }

    private CompletableFuture<MeterStoreResult> await(Meter meter) {
        CompletableFuture<MeterStoreResult> result = new CompletableFuture<>();
        awaited.put(key(meter), result);
        return result;
    }

    private void finish(Meter meter, MeterStoreResult outcome) {
        CompletableFuture<MeterStoreResult> result = awaited.remove(key(meter));
        if (result != null) {
            result.complete(outcome);
        }
    }

    private <V> ConsistentMap<MeterKey, V> map(String name) {
        return storage.<MeterKey, V>consistentMapBuilder().withName(name).withSerializer(SERIALIZER).build();
    }

    private static MeterKey key(Meter meter) {
        return MeterKey.key(meter.deviceId(), meter.meterCellId());
    }
}
