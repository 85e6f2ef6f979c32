package org.scmptcp.engine.report;

import static java.util.stream.Collectors.toList;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.load.FlowSample;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.SampleWindow;
import org.scmptcp.engine.operate.SampledPacket;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.Defect;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** Keeps what sFlow has lately sampled where hosts send into the network, and notices switches that fall silent. */
public final class SampleCollector {
    static final long WINDOW_MS = 10_000;
    /** With more samples than this, the window is shorter. */
    static final int MAX_PACKETS = 65_536;

    private static final int MAX_TOKENS = 16_384;
    /** Switches are commonly set to send their counters every 30 s or more often. */
    private static final long SILENT_MS = 60_000;
    /** After this long, a switch's sFlow is taken to have been turned off on purpose. */
    private static final long FORGET_MS = 3_600_000;

    private final Environment env;
    private final Network network;
    private final Connections connections;
    private final Deque<SampledPacket> packets = new ArrayDeque<>();
    private final BoundedTable<Tuple, Integer> tokens;
    /** By switch of the topology. */
    private final Map<String, Long> countersAtMs = new HashMap<>();
    private final Map<String, Long> sampleAtMs = new HashMap<>();
    /** The time from which no packet has been dropped, or null before the first. */
    private Long completeSinceMs;
    private double mptcpBytes;

    public SampleCollector(Environment env, Network network, Connections connections) {
        this.env = env;
        this.network = network;
        this.connections = connections;
        tokens = env.table(MAX_TOKENS);
    }

    public void read(PortReading reading) {
        if (reading.source() == LinkInfo.Source.SFLOW && network.topology().indexOf(reading.port()) >= 0) {
            countersAtMs.put(reading.port().switchId(), env.nowMs());
        }
    }

    /** Every switch on a packet's way may sample it, so only the first one's samples count. */
    public void add(FlowSample sample) {
        Optional<Port> port = sample.inPort().filter(found -> network.topology().indexOf(found) >= 0);
        port.ifPresent(found -> sampleAtMs.put(found.switchId(), env.nowMs()));
        if (port.filter(network.topology().hostPorts()::contains).isEmpty()) {
            return;
        }
        Optional<Segment> segment = Optional.empty();
        SampledPacket.Kind kind;
        try {
            segment = Segment.parse(Frame.parse(sample.header()));
            kind = segment.map(found -> found.options().hasMptcp()
                    ? SampledPacket.Kind.MPTCP : SampledPacket.Kind.OTHER_TCP)
                    .orElse(SampledPacket.Kind.OTHER);
        } catch (DefectException e) {
            kind = e.defect() == Defect.TRUNCATED ? SampledPacket.Kind.CUT_SHORT : SampledPacket.Kind.OTHER;
        }
        if (completeSinceMs == null) {
            completeSinceMs = env.nowMs();
        }
        if (packets.size() == MAX_PACKETS) {
            dropOldest();
        }
        mptcpBytes += kind == SampledPacket.Kind.MPTCP ? sample.representedBytes() : 0;
        packets.add(SampledPacket.of(env.nowMs(), kind, segment.map(found -> found.tuple().canonical()),
                sample.representedBytes(), sample.samplingRate(),
                segment.filter(found -> found.options().hasMptcp()).flatMap(this::token)));
    }

    /** The token that a client's joins would name. Only a handshake's segments show it. */
    private Optional<Integer> token(Segment segment) {
        Options options = segment.options();
        Tuple tuple = segment.tuple().canonical();
        Optional<Integer> token = options.joinToken()
                .or(() -> (segment.isSynAck() ? options.senderKey() : options.receiverKey())
                        .map(key -> key.token(options.capable().orElseThrow())))
                .or(() -> connections.withTuple(tuple).stream().findAny().flatMap(Connection::serverToken))
                .or(() -> tokens.get(tuple));
        token.ifPresent(found -> tokens.put(tuple, found));
        return token;
    }

    /** Forgets what is old. */
    void review() {
        while (!packets.isEmpty() && packets.element().atMs() <= env.nowMs() - WINDOW_MS) {
            dropOldest();
        }
        boolean off = env.setting(Settings.SFLOW_ADDRESS).isEmpty();
        for (Map<String, Long> heard : List.of(countersAtMs, sampleAtMs)) {
            heard.values().removeIf(atMs -> off || env.nowMs() - atMs >= FORGET_MS);
        }
    }

    /** NaN without samples. */
    double mptcpBps() {
        return packets.isEmpty() ? Double.NaN : mptcpBytes * 8000 / windowMs();
    }

    SampleWindow window(double countedBps) {
        review();
        List<String> silent = network.topology().switches().stream()
                .filter(id -> !isWithin(countersAtMs, id, SILENT_MS) && !isWithin(sampleAtMs, id, SILENT_MS))
                .collect(toList());
        return SampleWindow.of(windowMs(), countedBps, silent, List.copyOf(packets));
    }

    Optional<Warning> warning() {
        int freshMs = env.setting(Settings.SFLOW_FRESH_MS);
        List<String> stale = network.topology().switches().stream()
                .filter(id -> countersAtMs.containsKey(id) && !isWithin(countersAtMs, id, freshMs)).collect(toList());
        return stale.stream().findFirst().map(first -> WarningKind.STALE_SFLOW.warning(
                "The sFlow counters of " + Words.count(stale.size(), "switch") + " are stale, so OpenFlow's stand in. "
                        + first + " sent its last " + (env.nowMs() - countersAtMs.get(first)) / 1000 + " s ago."));
    }

    private boolean isWithin(Map<String, Long> heard, String id, long ms) {
        return heard.containsKey(id) && env.nowMs() - heard.get(id) <= ms;
    }

    /** At least a second, so that a first sample is not taken for a flood. */
    private long windowMs() {
        long sinceMs = completeSinceMs == null ? WINDOW_MS : env.nowMs() - completeSinceMs;
        return Math.max(packets.size() == MAX_PACKETS ? 1 : 1000, Math.min(WINDOW_MS, sinceMs));
    }

    private void dropOldest() {
        SampledPacket oldest = packets.remove();
        completeSinceMs = oldest.atMs();
        mptcpBytes = packets.isEmpty()
                ? 0 : mptcpBytes - (oldest.kind() == SampledPacket.Kind.MPTCP ? oldest.bytes() : 0);
    }
}
