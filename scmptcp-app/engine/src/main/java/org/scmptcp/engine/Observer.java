package org.scmptcp.engine;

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
import org.scmptcp.engine.load.FlowSample;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.operate.SampleWindow;
import org.scmptcp.engine.operate.SampledPacket;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Defect;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** Keeps what sFlow has lately sampled where hosts send into the network, and notices switches that fall silent. */
final class Observer {
    static final long WINDOW_MS = 10_000;
    /** With more samples than this, the window is shorter. */
    static final int MAX_SIGHTINGS = 65_536;

    private static final int MAX_TOKENS = 16_384;
    /** Switches are commonly set to send their counters every 30 s or more often. */
    private static final long SILENT_MS = 60_000;
    /** After this long, a switch's sFlow is taken to have been turned off on purpose. */
    private static final long FORGET_MS = 3_600_000;

    private final Context context;
    private final Connections connections;
    private final Deque<SampledPacket> sightings = new ArrayDeque<>();
    private final Recent<Tuple, Integer> tokens = new Recent<>(MAX_TOKENS);
    /** By switch of the topology. */
    private final Map<String, Long> countersAtMs = new HashMap<>();
    private final Map<String, Long> sampleAtMs = new HashMap<>();
    /** The time from which no sighting has been dropped, or null before the first. */
    private Long completeSinceMs;
    private double mptcpBytes;

    Observer(Context context, Connections connections) {
        this.context = context;
        this.connections = connections;
    }

    void read(PortReading reading) {
        if (reading.source() == LinkInfo.Source.SFLOW && context.topology().indexOf(reading.port()) >= 0) {
            countersAtMs.put(reading.port().switchId(), context.nowMs());
        }
    }

    /** Every switch on a packet's way may sample it, so only the first one's samples count. */
    void add(FlowSample sample) {
        Optional<Port> port = sample.inPort().filter(found -> context.topology().indexOf(found) >= 0);
        port.ifPresent(found -> sampleAtMs.put(found.switchId(), context.nowMs()));
        if (port.filter(context.topology().hostPorts()::contains).isEmpty()) {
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
            completeSinceMs = context.nowMs();
        }
        if (sightings.size() == MAX_SIGHTINGS) {
            dropOldest();
        }
        mptcpBytes += kind == SampledPacket.Kind.MPTCP ? sample.representedBytes() : 0;
        sightings.add(SampledPacket.of(context.nowMs(), kind, segment.map(found -> found.tuple().canonical()),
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
        token.ifPresent(found -> tokens.put(context.nowMs(), tuple, found));
        return token;
    }

    /** Forgets what is old. */
    void review() {
        while (!sightings.isEmpty() && sightings.element().atMs() <= context.nowMs() - WINDOW_MS) {
            dropOldest();
        }
        boolean off = context.setting(Settings.SFLOW_ADDRESS).isEmpty();
        for (Map<String, Long> heard : List.of(countersAtMs, sampleAtMs)) {
            heard.values().removeIf(atMs -> off || context.nowMs() - atMs >= FORGET_MS);
        }
    }

    double mptcpBps() {
        return mptcpBytes * 8000 / windowMs();
    }

    SampleWindow sightings(double countedBps) {
        review();
        List<String> silent = context.topology().switches().stream()
                .filter(id -> !isWithin(countersAtMs, id, SILENT_MS) && !isWithin(sampleAtMs, id, SILENT_MS))
                .collect(toList());
        return SampleWindow.of(windowMs(), countedBps, silent, List.copyOf(sightings));
    }

    Optional<Warning> warning() {
        int freshMs = context.setting(Settings.SFLOW_FRESH_MS);
        List<String> stale = context.topology().switches().stream()
                .filter(id -> countersAtMs.containsKey(id) && !isWithin(countersAtMs, id, freshMs)).collect(toList());
        return stale.stream().findFirst().map(first -> WarningKind.STALE_SFLOW.warning(
                "The sFlow counters of " + Words.count(stale.size(), "switch") + " are stale, so OpenFlow's stand in. "
                        + first + " sent its last " + (context.nowMs() - countersAtMs.get(first)) / 1000 + " s ago."));
    }

    private boolean isWithin(Map<String, Long> heard, String id, long ms) {
        return heard.containsKey(id) && context.nowMs() - heard.get(id) <= ms;
    }

    /** At least a second, so that a first sample is not taken for a flood. */
    private long windowMs() {
        long sinceMs = completeSinceMs == null ? WINDOW_MS : context.nowMs() - completeSinceMs;
        return Math.max(sightings.size() == MAX_SIGHTINGS ? 1 : 1000, Math.min(WINDOW_MS, sinceMs));
    }

    private void dropOldest() {
        SampledPacket oldest = sightings.remove();
        completeSinceMs = oldest.atMs();
        mptcpBytes = sightings.isEmpty()
                ? 0 : mptcpBytes - (oldest.kind() == SampledPacket.Kind.MPTCP ? oldest.bytes() : 0);
    }
}
