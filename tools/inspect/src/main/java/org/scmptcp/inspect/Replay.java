package org.scmptcp.inspect;

import com.google.common.collect.Iterables;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.scmptcp.engine.Counter;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.decision.Detour;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.settings.Scope;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.MemoryConnectionStore;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/**
 * The engine, on a network of one switch with each flow's opener on one port and its peer on the other. A capture's
 * own MAC addresses are of no use: they may be absent, or differ between two copies of a packet.
 *
 * <p>The engine gets no ticks. They would only time flows out, and here it is told when a flow has ended.
 */
final class Replay {
    private static final Port OPENER_PORT = Port.of("capture", 1);
    private static final Port PEER_PORT = Port.of("capture", 2);
    private static final int OPENER_MAC = 1;
    private static final int PEER_MAC = 2;
    private static final List<Counter> VERDICTS =
            List.of(Counter.FALLBACK, Counter.STRAY_SEGMENT, Counter.SUBFLOW_LIMIT);

    private final ConnectionStore store = new MemoryConnectionStore();
    private final Engine engine = new Engine("inspector", store);
    private final Queue<Decision> pending = new ArrayDeque<>();
    private final Dataplane dataplane = new Obliging();
    private long nowMs;

    Replay(int maxFlows) {
        engine.trustJoins();
        apply(engine.settingsChanged(nowMs, Settings.DEFAULTS.undefended().with(Settings.POLICY, "shortest")
                .with(Settings.JOIN_WAIT_MS, "0").with(Settings.MAX_FLOWS, Integer.toString(maxFlows))
                .with(Settings.MAX_CONNECTIONS, Integer.toString(maxFlows))));
        apply(engine.topologyChanged(nowMs,
                new Topology.Builder().addSwitch("capture").addHostPort(OPENER_PORT).addHostPort(PEER_PORT).build()));
        apply(engine.stationSeen(nowMs, Station.of(OPENER_MAC, Frame.UNTAGGED), OPENER_PORT, Set.of()));
        apply(engine.stationSeen(nowMs, Station.of(PEER_MAC, Frame.UNTAGGED), PEER_PORT, Set.of()));
    }

    /** Shows the engine a segment, and returns the verdicts that it counted for it. */
    Set<Counter> show(Sighting seen, boolean fromOpener) {
        nowMs = Math.max(nowMs, seen.timeUs / 1000);
        // The engine takes only whole frames, and does not read the payload that a snap length left out.
        byte[] frame = Arrays.copyOf(seen.segment.frame().bytes(), seen.segment.ip().end);
        ByteBuffer.wrap(frame).putInt(2, fromOpener ? PEER_MAC : OPENER_MAC)
                .putInt(8, fromOpener ? OPENER_MAC : PEER_MAC);

        long[] before = new long[VERDICTS.size()];
        Arrays.setAll(before, i -> engine.counted(VERDICTS.get(i)));
        apply(engine.packet(nowMs, Packet.fromSwitch(fromOpener ? OPENER_PORT : PEER_PORT, frame)));
        Set<Counter> verdicts = EnumSet.noneOf(Counter.class);
        for (int i = 0; i < before.length; i++) {
            if (engine.counted(VERDICTS.get(i)) != before[i]) {
                verdicts.add(VERDICTS.get(i));
            }
        }
        return verdicts;
    }

    Optional<Connection> connectionOf(Tuple tuple) {
        return Optional.ofNullable(Iterables.getLast(store.withTuple(tuple), null));
    }

    void end(Tuple fromOpener) {
        apply(engine.flowEnded(nowMs, ends(fromOpener)));
    }

    static Ends ends(Tuple fromOpener) {
        return Ends.of(fromOpener, OPENER_MAC, PEER_MAC);
    }

    private void apply(List<Decision> decisions) {
        pending.addAll(decisions);
        while (!pending.isEmpty()) {
            pending.remove().applyTo(dataplane);
        }
    }

    /** Confirms every rule at once, so that the engine keeps nothing waiting, and sends nothing. */
    private final class Obliging implements Dataplane {
        @Override
        public void install(long ruleSetId, List<Rule> rules) {
            pending.addAll(engine.rulesInstalled(nowMs, ruleSetId));
        }

        @Override
        public void remove(long ruleSetId) {
            pending.addAll(engine.rulesRemoved(nowMs, ruleSetId));
        }

        @Override
        public void send(Port port, byte[] frame) {
        }

        @Override
        public void setPlainRules(Station station, List<Port> outPorts) {
        }

        @Override
        public void intercept(Set<Port> ports, Scope scope) {
        }

        @Override
        public void setDetours(Set<Detour> detours) {
        }
    }
}
