package org.scmptcp.app;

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
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.sflow.SflowCounter;
import org.scmptcp.engine.sflow.SflowTracker;
import org.scmptcp.engine.wire.Address;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sFlow socket and its thread. Datagrams are judged here, so that strangers take no room in the engine's queue. */
final class SflowCollector {
    static final String THREAD_NAME = "scmptcp-sflow";
    private static final int MAX_DATAGRAM_BYTES = 65_535;
    /** Switches that share a clock all report at once. The kernel may grant less. */
    private static final int SOCKET_BUFFER_BYTES = 4 << 20;
    private static final long WAIT_S = 10;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final SflowSwitches switches;
    private final EngineLoop loop;
    private final InetAddress nodeAddress;
    /** Its own lock. */
    private final SflowTracker tracker;
    private Optional<InetSocketAddress> address = Optional.empty();
    private DatagramChannel channel;
    private Thread thread;
    private volatile String failure;

    SflowCollector(SflowSwitches switches, EngineLoop loop, InetAddress nodeAddress) {
        this.nodeAddress = nodeAddress;
        this.switches = switches;
        this.loop = loop;
        tracker = new SflowTracker(
                reading -> loop.postReading((engine, nowMs) -> engine.portCounters(nowMs, reading)),
                sample -> loop.postReading((engine, nowMs) -> engine.flowSample(nowMs, sample)));
    }

    /** If the address is taken, the application runs without sFlow, and {@link #warning} says so. */
    synchronized void start(Optional<InetSocketAddress> first) {
        switches.start();
        listenOrWarn(first);
    }

    /** Returns when the socket is closed and the thread has ended. */
    synchronized void stop() {
        close();
        switches.stop();
    }

    /**
     * Listens at another address, or nowhere.
     *
     * @throws IllegalArgumentException if it cannot; the old address then stays
     */
    synchronized void moveTo(Optional<InetSocketAddress> next) {
        Optional<InetSocketAddress> old = address;
        try {
            listen(next);
        } catch (IOException e) {
            listenOrWarn(old);
            throw new IllegalArgumentException(describe(next.orElseThrow(), e), e);
        }
    }

    Optional<String> warning() {
        return Optional.ofNullable(failure);
    }

    Map<String, Long> counters() {
        Map<String, Long> counters = new TreeMap<>();
        synchronized (tracker) {
            EnumSet.allOf(SflowCounter.class).forEach(each -> counters.put(each.label(), tracker.counted(each)));
        }
        return counters;
    }

    private void listenOrWarn(Optional<InetSocketAddress> next) {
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

    private void close() {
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
                long nowMs = EngineLoop.nowMs();
                loop.guarded(() -> take(nowMs, Address.of(source.getAddress().getAddress()), buffer));
            }
        } catch (ClosedChannelException e) {
            log.debug("The sFlow socket is closed");
        } catch (IOException e) {
            failure = "sFlow is off until sflowAddress is changed: its socket failed (" + e.getMessage() + ").";
            log.warn("{}", failure);
        }
    }

    private void take(long nowMs, Address source, ByteBuffer buffer) {
        // Outside the lock, since ONOS's stores may be slow and the engine's thread asks for the counters.
        var changed = switches.readIfChanged();
        synchronized (tracker) {
            changed.ifPresent(tracker::setSwitches);
            tracker.receive(nowMs, source, buffer.array(), buffer.position());
        }
    }
}
