package org.scmptcp.app;

import com.google.common.base.Suppliers;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.Hashing;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.onosproject.net.Host;
import org.onosproject.net.host.HostService;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;

/**
 * Delivers packets while there is no leader: straight to the destination's port, or to every host port. It installs
 * nothing, so it leaves nothing for a leader to undo. It is for one thread at a time.
 */
final class Stopgap {
    static final int FLOODS_PER_S = 200;

    private static final long SECOND_MS = 1000;
    private static final int MAX_REMEMBERED = 4096;
    /** Until a link is discovered its ports pass for host ports, and a flood comes back by them. */
    private static final long ECHO_MS = 500;

    private final HostService hosts;
    private final Supplier<Set<Port>> hostPorts;
    private final BiConsumer<Port, byte[]> sender;
    private final LongSupplier clockMs;
    private final Map<Long, Long> floodedAtMs =
            CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).<Long, Long>build().asMap();
    private long second;
    private int floods;

    Stopgap(HostService hosts, Supplier<Set<Port>> hostPorts, BiConsumer<Port, byte[]> sender, LongSupplier clockMs) {
        this.hosts = hosts;
        this.hostPorts = Suppliers.memoizeWithExpiration(hostPorts::get, 1, TimeUnit.SECONDS);
        this.sender = sender;
        this.clockMs = clockMs;
    }

    /** Returns false if the packet is dropped. */
    boolean deliver(Port inPort, byte[] bytes) {
        Frame frame;
        try {
            frame = Frame.parse(bytes);
        } catch (DefectException e) {
            return false;
        }
        Host host = frame.isToGroup() ? null
                : hosts.getHost(Translation.host(Station.of(frame.dstMac(), frame.vlan())));
        if (host == null || host.locations().isEmpty()) {
            return flood(inPort, bytes);
        }
        Port target = Translation.port(host.location());
        if (target.equals(inPort)) {
            return false;
        }
        sender.accept(target, bytes);
        return true;
    }

    private boolean flood(Port inPort, byte[] bytes) {
        long nowMs = clockMs.getAsLong();
        if (nowMs / SECOND_MS != second) {
            second = nowMs / SECOND_MS;
            floods = 0;
        }
        long print = Hashing.sipHash24().hashBytes(bytes).asLong();
        boolean echo = nowMs - floodedAtMs.getOrDefault(print, nowMs - ECHO_MS) < ECHO_MS;
        if (echo || floods == FLOODS_PER_S || !hostPorts.get().contains(inPort)) {
            return false;
        }
        floods++;
        floodedAtMs.put(print, nowMs);
        hostPorts.get().stream().filter(port -> !port.equals(inPort)).forEach(port -> sender.accept(port, bytes));
        return true;
    }
}
