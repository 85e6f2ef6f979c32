package org.scmptcp.inspect;

import com.google.common.collect.Iterables;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.Tools;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.MemoryConnectionStore;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Frame;

/**
 * The engine, on a network of one switch with each flow's opener on one port and its peer on the other. It is shown
 * each handshake at once, and a flow's FINs when that is done with.
 *
 * <p>Its clock goes by flows and not by the capture's time, and serves only to let it tidy up. A flow times out only
 * after 500 million others.
 */
final class Replay {
    private static final Port OPENER_PORT = Port.of("capture", 1);
    private static final Port PEER_PORT = Port.of("capture", 2);
    private static final int FLOWS_PER_TICK = 16;

    private final ConnectionStore store = new MemoryConnectionStore();
    private final Engine engine = Tools.forCaptures(store);
    private final Queue<Decision> pending = new ArrayDeque<>();
    private final Dataplane dataplane = new Obliging();
    private long flows;
    private long nowMs;

    Replay(int maxFlows) {
        apply(engine.settingsChanged(nowMs, Tools.withoutDefences().with(Settings.POLICY, "shortest")
                .with(Settings.IDLE_TIMEOUT_S, "86400").with(Settings.RETENTION_S, "604800")
                .with(Settings.MAX_FLOWS, Integer.toString(maxFlows))
                .with(Settings.MAX_CONNECTIONS, Integer.toString(maxFlows))));
        apply(engine.topologyChanged(nowMs,
                new Topology.Builder().addSwitch("capture").addHostPort(OPENER_PORT).addHostPort(PEER_PORT).build()));
        apply(engine.hostSeen(nowMs, HostKey.of(Copies.OPENER_MAC, Frame.UNTAGGED), OPENER_PORT));
        apply(engine.hostSeen(nowMs, HostKey.of(Copies.PEER_MAC, Frame.UNTAGGED), PEER_PORT));
    }

    /** Shows the engine a handshake by its options, any of which may be null. Returns the flow's connection. */
    Optional<Connection> open(Trace trace, byte[] syn, byte[] synAck, byte[] thirdAck) {
        if (++flows % FLOWS_PER_TICK == 0) {
            nowMs += Engine.TICK_MS;
            apply(engine.tick(nowMs));
        }
        Copies copies = new Copies(trace);
        show(OPENER_PORT, copies.syn(syn));
        if (synAck != null) {
            show(PEER_PORT, copies.synAck(synAck));
        }
        show(OPENER_PORT, copies.thirdAck(thirdAck));
        return connectionOf(trace);
    }

    void close(Trace trace) {
        Copies copies = new Copies(trace);
        show(OPENER_PORT, copies.fin(true));
        show(PEER_PORT, copies.fin(false));
    }

    Optional<Connection> connectionOf(Trace trace) {
        return Optional.ofNullable(Iterables.getLast(store.withTuple(trace.tuple), null));
    }

    /** How many joins have found their connection full. */
    long overLimit() {
        return engine.counted(Counter.SUBFLOW_LIMIT);
    }

    static Ends ends(Trace trace) {
        return Ends.of(trace.tuple, Copies.OPENER_MAC, Copies.PEER_MAC);
    }

    private void show(Port inPort, byte[] frame) {
        apply(engine.packet(nowMs, Packet.copy(inPort, frame)));
    }

    private void apply(List<Decision> decisions) {
        pending.addAll(decisions);
        while (!pending.isEmpty()) {
            pending.remove().applyTo(dataplane);
        }
    }

    /** Confirms everything at once, so that the engine keeps nothing waiting, and forwards nothing. */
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
        public void setUp(SwitchSetup setup) {
            pending.addAll(engine.switchSetUp(nowMs, setup));
        }

        @Override
        public void send(Port port, byte[] frame) {
        }

        @Override
        public void setPlainRules(HostKey host, List<PlainRule> rules) {
        }

        @Override
        public void tearDown(String switchId) {
        }

        @Override
        public void hold(Hold hold) {
        }

        @Override
        public void callRoll(String switchId) {
        }
    }
}
