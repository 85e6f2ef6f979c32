package org.scmptcp.app.install;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.DeviceId;
import org.onosproject.net.meter.Band;
import org.onosproject.net.meter.DefaultBand;
import org.onosproject.net.meter.DefaultMeterRequest;
import org.onosproject.net.meter.Meter;
import org.onosproject.net.meter.MeterId;
import org.onosproject.net.meter.MeterRequest;
import org.onosproject.net.meter.MeterService;
import org.onosproject.net.meter.MeterState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the meters that limit the copies. They have a thread of their own, since ONOS takes a consensus for each.
 *
 * <p>Meters of one rate are alike, so a new term takes over those that it finds. A switch deletes the rules that use a
 * meter along with it, so one goes only when no rule needs it.
 */
public final class Meters {
    /** ONOS sees a new meter on its switch only at a poll, which is every 10 s. */
    private static final long POLL_MS = 10_000;
    private static final long RETRY_MS = 1000;
    /** Until its links are found, every new switch seems to have hosts. */
    static final long FIRST_WAIT_MS = 3000;
    /** A spare meter is kept for so long, since a port that has gone may return. */
    static final long SPARE_MS = POLL_MS;
    /** A switch that has shown no meter for so long has none. */
    static final long PATIENCE_MS = 6 * POLL_MS;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final ApplicationId appId;
    private final MeterService service;
    private final Predicate<DeviceId> reachable;
    private final Consumer<DeviceId> poller;
    private final LongSupplier clockMs;
    private final Map<DeviceId, Need> needs = new ConcurrentHashMap<>();

    /** @param poller has a switch report its meters at once, if it can */
    public Meters(ApplicationId appId, MeterService service, Predicate<DeviceId> reachable, Consumer<DeviceId> poller,
            LongSupplier clockMs) {
        this.appId = appId;
        this.service = service;
        this.reachable = reachable;
        this.poller = poller;
        this.clockMs = clockMs;
    }

    /** Asks for a meter for each key, with its packets a second. */
    void want(DeviceId device, Map<Object, Integer> rates) {
        Need need = needs.computeIfAbsent(device, key -> new Need());
        if (!rates.equals(need.rates)) {
            need.sinceMs = clockMs.getAsLong();
            if (need.rates.isEmpty()) {
                need.addFromMs = need.sinceMs + FIRST_WAIT_MS;
            }
            need.rates = rates;
            need.nextMs = Long.MIN_VALUE;
        }
    }

    /** Those of the wanted meters that the switch is known to have. */
    Map<Object, MeterId> ready(DeviceId device) {
        return Optional.ofNullable(needs.get(device)).map(need -> need.ready).orElse(Map.of());
    }

    boolean areLacking(DeviceId device) {
        return Optional.ofNullable(needs.get(device)).filter(need -> need.lacking).isPresent();
    }

    /** The switch's rules use no other meters than these. Null while they are being changed. */
    void used(DeviceId device, Set<MeterId> ids) {
        Optional.ofNullable(needs.get(device)).ifPresent(need -> need.used = ids);
    }

    /** The switch is away. Its meters stay in ONOS, for its return. */
    void forget(DeviceId device) {
        needs.remove(device);
    }

    /** To be called a few times a second. It may block. */
    public void step() {
        long nowMs = clockMs.getAsLong();
        Map<DeviceId, Need> due = Map.copyOf(Maps.filterEntries(
                needs, entry -> nowMs >= entry.getValue().nextMs && reachable.test(entry.getKey())));
        if (!due.isEmpty()) {
            Map<DeviceId, List<Meter>> stored = ours().collect(groupingBy(Meter::deviceId));
            due.forEach((device, need) -> follow(device, need, stored.getOrDefault(device, List.of()), nowMs));
        }
    }

    /** A switch that has come back may have lost its meters, and ONOS calls them added even so. */
    public void doubt(DeviceId device) {
        Need need = new Need();
        need.doubted = true;
        needs.put(device, need);
    }

    /** For a switch that ONOS has removed, and whose meters it would keep for ever. It may block. */
    public void purge(DeviceId device) {
        service.purgeMeters(device, appId);
    }

    /** For when no rule uses any. */
    public void withdrawAll() {
        ours().forEach(this::withdraw);
    }

    private Stream<Meter> ours() {
        return service.getAllMeters().stream()
                .filter(meter -> appId.equals(meter.appId()) && meter.state() != MeterState.PENDING_REMOVE)
                .sorted(Comparator.comparing(meter -> id(meter).id()));
    }

    private void follow(DeviceId device, Need need, List<Meter> stored, long nowMs) {
        // First, so that a change of the rates meanwhile is not lost.
        need.nextMs = nowMs + POLL_MS;
        Map<Object, Integer> rates = need.rates;
        List<Meter> spare = new ArrayList<>(stored);
        Map<Object, Meter> given = new HashMap<>();
        rates.forEach((key, rate) -> take(spare, meter -> id(meter).equals(need.ready.get(key)) && rate(meter) == rate)
                .ifPresent(meter -> given.put(key, meter)));
        rates.forEach((key, rate) -> given.computeIfAbsent(
                key, absent -> take(spare, meter -> rate(meter) == rate).orElse(null)));
        if (need.doubted) {
            need.doubted = false;
            stored.stream().filter(meter -> meter.state() == MeterState.ADDED)
                    .forEach(meter -> need.unseen.put(id(meter), meter.life()));
        }
        need.unseen.entrySet().removeIf(each -> stored.stream()
                .noneMatch(meter -> id(meter).equals(each.getKey()) && meter.life() == each.getValue()));
        need.ready = Map.copyOf(Maps.transformValues(Maps.filterValues(given,
                meter -> meter.state() == MeterState.ADDED && !need.unseen.containsKey(id(meter))), Meters::id));

        boolean patient = nowMs - need.sinceMs < PATIENCE_MS;
        need.lacking = need.ready.isEmpty() && !rates.isEmpty() && (need.lacking || !patient);
        if (patient && need.ready.size() < rates.size()) {
            need.nextMs = nowMs;
        }
        if (given.size() < rates.size()) {
            // An answer that crossed a new meter on its way would make ONOS add that once more.
            need.nextPollMs = Long.MAX_VALUE;
        } else if (need.nextPollMs == Long.MAX_VALUE) {
            need.nextPollMs = clockMs.getAsLong() + RETRY_MS / 2;
        } else if (need.ready.size() < given.size() && nowMs >= need.nextPollMs) {
            need.nextPollMs = nowMs + RETRY_MS;
            poller.accept(device);
        }
        Set<MeterId> used = need.used;
        if (used != null && nowMs - need.sinceMs >= SPARE_MS) {
            spare.stream().filter(meter -> !used.contains(id(meter))).forEach(this::withdraw);
        }
        if (nowMs >= need.addFromMs) {
            add(device, need, Maps.filterKeys(rates, key -> !given.containsKey(key)).values(), nowMs);
        }
    }

    private void add(DeviceId device, Need need, Collection<Integer> rates, long nowMs) {
        try {
            rates.forEach(rate -> service.submit(request(device, rate).add()));
        } catch (IllegalArgumentException | NullPointerException e) {
            // So ONOS says that a switch has no more meters, or has yet to tell how many.
            log.debug("{} gives no meter", device, e);
            need.nextMs = Math.max(need.nextMs, nowMs + RETRY_MS);
        }
    }

    private static Optional<Meter> take(List<Meter> spare, Predicate<Meter> fits) {
        Optional<Meter> found = spare.stream().filter(fits).findFirst();
        found.ifPresent(meter -> spare.removeIf(each -> each == meter));
        return found;
    }

    private void withdraw(Meter meter) {
        service.withdraw(request(meter.deviceId(), rate(meter)).remove(), meter.meterCellId());
    }

    /** A second's worth may come at once. */
    private MeterRequest.Builder request(DeviceId device, long rate) {
        Band band = DefaultBand.builder().ofType(Band.Type.DROP).withRate(rate).burstSize(rate).build();
        return DefaultMeterRequest.builder().forDevice(device).fromApp(appId).withUnit(Meter.Unit.PKTS_PER_SEC).burst()
                .withBands(List.of(band));
    }

    private static MeterId id(Meter meter) {
        return (MeterId) meter.meterCellId();
    }

    private static long rate(Meter meter) {
        return meter.bands().iterator().next().rate();
    }

    /** Of one switch. */
    private static final class Need {
        volatile Map<Object, Integer> rates = Map.of();
        volatile Map<Object, MeterId> ready = Map.of();
        volatile Set<MeterId> used;
        volatile boolean lacking;
        volatile long sinceMs;
        volatile long addFromMs;
        volatile long nextMs = Long.MIN_VALUE;
        /** The meters that no poll has shown since the switch's return, each with the age that a poll will change. */
        final Map<MeterId, Long> unseen = new HashMap<>();
        boolean doubted;
        long nextPollMs = Long.MIN_VALUE;
    }
}
