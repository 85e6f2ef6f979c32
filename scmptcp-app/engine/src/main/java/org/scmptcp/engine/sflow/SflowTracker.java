package org.scmptcp.engine.sflow;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.engine.load.FlowSample;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.Address;

/**
 * Turns the datagrams of known switches into port readings and flow samples. It is not thread-safe.
 *
 * <p>sFlow has no authentication. So a datagram counts only if its agent address and its source both fit a connected
 * switch, and a record only for that switch's ports.
 */
public final class SflowTracker {
    /** Beyond this many, the port that has been silent longest is forgotten. */
    static final int MAX_PORTS = 65_536;
    private static final int MAX_HEADER_BYTES = 256;

    private final Consumer<PortReading> readings;
    private final Consumer<FlowSample> samples;
    private final ListMultimap<Address, KnownSwitch> switchesByAgent = ArrayListMultimap.create();
    private final BoundedTable<Port, PortHistory> histories = new BoundedTable<>(MAX_PORTS);
    /** A flow sample has only ifIndexes, so this keeps what counter records have said of them. */
    private final BoundedTable<Object, OpenFlowPort> openFlowPorts = new BoundedTable<>(MAX_PORTS);
    private final Map<SflowCounter, Long> counts = new EnumMap<>(SflowCounter.class);

    public SflowTracker(Consumer<PortReading> readings, Consumer<FlowSample> samples) {
        this.readings = readings;
        this.samples = samples;
    }

    public void setSwitches(Collection<KnownSwitch> switches) {
        switchesByAgent.clear();
        switches.forEach(known -> known.agents().forEach(agent -> switchesByAgent.put(agent, known)));
    }

    /** Takes a UDP payload, which arrived at {@code nowMs} by the engine's clock. */
    public void receive(long nowMs, Address source, byte[] bytes, int length) {
        try {
            receive(nowMs, source, SflowDecoder.decode(bytes, 0, length));
        } catch (SflowException e) {
            count(SflowCounter.MALFORMED);
        }
    }

    public long counted(SflowCounter counter) {
        return counts.getOrDefault(counter, 0L);
    }

    void receive(long nowMs, Address source, Datagram datagram) {
        List<KnownSwitch> named = switchesByAgent.get(datagram.agent()).stream()
                .filter(known -> known.subAgent().orElse(datagram.subAgent()) == datagram.subAgent()).collect(toList());
        List<KnownSwitch> senders = named.stream().filter(known -> known.sources().contains(source)).collect(toList());
        if (senders.isEmpty()) {
            count(named.isEmpty() ? SflowCounter.UNKNOWN_AGENT : SflowCounter.WRONG_SOURCE);
            return;
        }
        count(SflowCounter.DATAGRAMS);
        datagram.counters().forEach(counters -> read(nowMs, senders, datagram, counters));
        datagram.flowSamples().forEach(sample -> read(senders, datagram, sample));
    }

    private void read(long nowMs, List<KnownSwitch> senders, Datagram datagram, InterfaceCounters counters) {
        Optional<Port> found = port(senders, counters.ifIndex(), counters.openFlowPort());
        if (found.isEmpty()) {
            count(SflowCounter.UNKNOWN_PORT);
            return;
        }
        Port port = found.get();
        PortHistory history = histories.get(port).orElse(null);
        if (history != null && history.isStale(nowMs, datagram.uptimeMs(), counters)) {
            count(SflowCounter.STALE);
            return;
        }
        if (history == null || !history.extend(nowMs, datagram.uptimeMs(), counters)) {
            if (history != null) {
                count(SflowCounter.RESTARTS);
            }
            history = new PortHistory(nowMs, datagram.uptimeMs(), counters);
            // Totals below zero end the engine's window even if the old totals were zero, so none spans the break.
            readings.accept(PortReading.of(LinkInfo.Source.SFLOW, port, nowMs, -1, -1, -1, -1));
        }
        remember(histories, port, history);
        counters.openFlowPort().ifPresent(name -> remember(openFlowPorts, key(datagram, counters.ifIndex()), name));
        readings.accept(history.reading(port));
    }

    private void read(List<KnownSwitch> senders, Datagram datagram, PacketSample sample) {
        Optional<Port> in = port(senders, datagram, sample.inIfIndex());
        Optional<Port> out = port(senders, datagram, sample.outIfIndex());
        if (in.isEmpty() && out.isEmpty()) {
            count(SflowCounter.UNKNOWN_PORT);
        } else if (sample.header().length > 0) {
            byte[] header = Arrays.copyOf(sample.header(), Math.min(sample.header().length, MAX_HEADER_BYTES));
            samples.accept(new FlowSample(in, out, header,
                    (long) ((double) sample.frameBytes() * sample.samplingRate()), sample.samplingRate()));
        }
    }

    private Optional<Port> port(List<KnownSwitch> senders, Datagram datagram, long ifIndex) {
        return port(senders, ifIndex, openFlowPorts.get(key(datagram, ifIndex)));
    }

    private static Optional<Port> port(List<KnownSwitch> senders, long ifIndex, Optional<OpenFlowPort> claimed) {
        return senders.stream().flatMap(known -> known.port(ifIndex, claimed).stream()).findFirst();
    }

    /**
     * Each bridge of an Open vSwitch is a sub-agent, and each samples the packets that cross it. With the sub-agent
     * in the key, a bridge speaks only for its own ports, so that a packet counts once on each link.
     */
    private static Object key(Datagram datagram, long ifIndex) {
        return List.of(datagram.agent(), datagram.subAgent(), ifIndex);
    }

    private <K, V> void remember(BoundedTable<K, V> table, K key, V value) {
        if (table.put(key, value)) {
            count(SflowCounter.PORT_LIMIT);
        }
    }

    private void count(SflowCounter counter) {
        counts.merge(counter, 1L, Long::sum);
    }
}
