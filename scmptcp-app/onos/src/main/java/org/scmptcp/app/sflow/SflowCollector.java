package org.scmptcp.app.sflow;

import com.google.common.cache.CacheBuilder;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.sflow.SflowCounter;
import org.scmptcp.engine.sflow.SflowTracker;
import org.scmptcp.engine.wire.Address;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sFlow socket and its thread. Datagrams are judged here, so that strangers take no room in the engine's queue. */
public final class SflowCollector {
    static final String THREAD_NAME = "scmptcp-sflow";
    private static final int MAX_DATAGRAM_BYTES = 65_535;
    /** Switches that share a clock all report at once. The kernel may grant less. */
    private static final int SOCKET_BUFFER_BYTES = 4 << 20;
    private static final long WAIT_S = 10;
    private static final int MAX_REMEMBERED = 32_768;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final SflowSwitches switches;
    private final BooleanSupplier isClustered;
    /** The engine's, while this node leads. */
    private final Supplier<Optional<EngineLoop>> loop;
    private final BiConsumer<Address, byte[]> toLeader;
    private final FaultLog faults;
    private final InetAddress nodeAddress;
    /** Its own lock. */
    private final SflowTracker tracker;
    /** Hashes of the latest datagrams, since a switch may send each to every node. Under the tracker's lock. */
    private final Set<Long> taken = Collections.newSetFromMap(
            CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(MAX_REMEMBERED).<Long, Boolean>build().asMap());
    private long duplicates;
    private Optional<InetSocketAddress> address = Optional.empty();
    private DatagramChannel channel;
    private Thread thread;
    private volatile String failure;

    public SflowCollector(SflowSwitches switches, BooleanSupplier isClustered, Supplier<Optional<EngineLoop>> loop,
            BiConsumer<Address, byte[]> toLeader, FaultLog faults, InetAddress nodeAddress) {
        this.nodeAddress = nodeAddress;
        this.switches = switches;
        this.isClustered = isClustered;
        this.loop = loop;
        this.toLeader = toLeader;
        this.faults = faults;
        tracker = new SflowTracker(reading -> post((engine, nowMs) -> engine.portCounters(nowMs, reading)),
                sample -> post((engine, nowMs) -> engine.flowSample(nowMs, sample)));
    }

    private void post(EngineLoop.Event reading) {
        loop.get().ifPresent(leaders -> leaders.postReading(reading));
    }

    /** It listens once it is given an address. The lifetime closes the socket, and waits for the thread. */
    public void start(Lifetime lifetime) {
        switches.start(lifetime);
        lifetime.onStop(this::close);
    }

    /**
     * Listens at another address, or nowhere.
     *
     * @throws IllegalArgumentException if it cannot; the old address then stays
     */
    public synchronized void moveTo(Optional<InetSocketAddress> next) {
        Optional<InetSocketAddress> old = address;
        try {
            listen(next);
        } catch (IOException e) {
            listenOrWarn(old);
            throw new IllegalArgumentException(describe(next.orElseThrow(), e), e);
        }
    }

    public Optional<Warning> warning() {
        return Optional.ofNullable(failure).map(WarningKind.SFLOW_OFF::warning);
    }

    public Map<String, Long> counters() {
        Map<String, Long> counters = new TreeMap<>();
        synchronized (tracker) {
            EnumSet.allOf(SflowCounter.class).forEach(each -> counters.put(each.label(), tracker.counted(each)));
            counters.put(SflowCounter.DUPLICATE.label(), duplicates);
        }
        return counters;
    }

    /** If the address is taken, the application runs without sFlow, and {@link #warning} says so. */
    public synchronized void listenOrWarn(Optional<InetSocketAddress> next) {
        try {
            listen(next);
        } catch (IOException e) {
            address = next;
            failure = "sFlow is off until this setting is changed. " + describe(next.orElseThrow(), e) + ".";
            log.warn("{}", failure);
        }
    }

    private static String describe(InetSocketAddress place, IOException cause) {
        return String.format("%s: cannot listen on UDP port %d of %s (%s)", Settings.SFLOW_ADDRESS.name(),
                place.getPort(), place.getAddress().getHostAddress(), cause.getMessage());
    }

    private void listen(Optional<InetSocketAddress> next) throws IOException {
        if (channel != null && next.equals(address)) {
            return;
        }
        // The old socket goes first, since it would be in the way of a wider address on the same port.
        close();
        if (next.isPresent()) {
            DatagramChannel bound = bind(onThisNode(next.get()));
            channel = bound;
            thread = new Thread(() -> receive(bound), THREAD_NAME);
            thread.setDaemon(true);
            thread.start();
        }
        address = next;
        failure = null;
    }

    /** All nodes share the setting. So where several share a machine, 127.0.0.1 means each one's loopback address. */
    private InetSocketAddress onThisNode(InetSocketAddress place) {
        return nodeAddress.isLoopbackAddress() && place.getAddress().getHostAddress().equals("127.0.0.1")
                ? new InetSocketAddress(nodeAddress, place.getPort()) : place;
    }

    private static DatagramChannel bind(InetSocketAddress place) throws IOException {
        DatagramChannel opened;
        try {
            opened = DatagramChannel.open(place.getAddress() instanceof Inet4Address
                    ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6);
        } catch (UnsupportedOperationException e) {
            throw new IOException(e.getMessage(), e);
        }
        try {
            return opened.setOption(StandardSocketOptions.SO_RCVBUF, SOCKET_BUFFER_BYTES).bind(place);
        } catch (IOException e) {
            opened.close();
            throw e;
        }
    }

    private synchronized void close() {
        if (channel == null) {
            return;
        }
        try {
            channel.close();
        } catch (IOException e) {
            log.warn("The sFlow socket did not close", e);
        }
        Uninterruptibles.joinUninterruptibly(thread, WAIT_S, TimeUnit.SECONDS);
        if (thread.isAlive()) {
            log.warn("The sFlow thread did not end within {} s", WAIT_S);
        }
        channel = null;
    }

    private void receive(DatagramChannel from) {
        ByteBuffer buffer = ByteBuffer.allocate(MAX_DATAGRAM_BYTES);
        try {
            while (true) {
                InetSocketAddress source = (InetSocketAddress) from.receive(buffer.clear());
                faults.guarded(() -> receive(Address.of(source.getAddress().getAddress()), buffer));
            }
        } catch (ClosedChannelException e) {
            log.debug("The sFlow socket is closed");
        } catch (IOException e) {
            failure = "sFlow is off until sflowAddress is changed: its socket failed (" + e.getMessage() + ").";
            log.warn("{}", failure);
        }
    }

    private void receive(Address source, ByteBuffer buffer) {
        if (isClustered.getAsBoolean() && loop.get().isEmpty()) {
            toLeader.accept(source, Arrays.copyOf(buffer.array(), buffer.position()));
        } else {
            take(source, buffer.array(), buffer.position());
        }
    }

    /** Takes a datagram that came to this node or another. */
    public void take(Address source, byte[] bytes, int length) {
        long nowMs = Time.nowMs();
        // Outside the lock, since ONOS's stores may be slow and the engine's thread asks for the counters.
        var changed = switches.readIfChanged();
        synchronized (tracker) {
            changed.ifPresent(tracker::setSwitches);
            if (!isClustered.getAsBoolean()) {
                tracker.receive(nowMs, source, bytes, length);
                return;
            }
            long hash = Hashing.sipHash24().hashBytes(bytes, 0, length).asLong();
            if (taken.contains(hash)) {
                duplicates++;
                return;
            }
            long accepted = tracker.counted(SflowCounter.DATAGRAMS);
            tracker.receive(nowMs, source, bytes, length);
            // A copy from the wrong source must not shut out the true one.
            if (tracker.counted(SflowCounter.DATAGRAMS) > accepted) {
                taken.add(hash);
            }
        }
    }
}
