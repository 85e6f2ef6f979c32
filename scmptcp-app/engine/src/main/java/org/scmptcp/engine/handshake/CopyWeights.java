package org.scmptcp.engine.handshake;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.HashMap;
import java.util.Map;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.decision.UdpCopies;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;

/**
 * Estimates how many bytes a copy of UDP stands for. While its switch's meter has room, that is its own. At a full
 * meter, a port's copies together stand for what its counters show beyond the steered flows. Without that, a thousand
 * large flows would look like a thousand small ones.
 */
final class CopyWeights {
    private static final long PERIOD_MS = 1000;
    /** With this share of its rate, a meter counts as full. */
    private static final double FULL_SHARE = 0.8;

    private final Environment env;
    private final Network network;
    /** Of the present period, and the next of the last. The network bounds all three. */
    private final Multiset<String> copiesBySwitch = HashMultiset.create();
    private final Multiset<Port> bytesByPort = HashMultiset.create();
    private final Map<Port, Double> weights = new HashMap<>();
    private long beganAtMs;

    CopyWeights(Environment env, Network network) {
        this.env = env;
        this.network = network;
        env.every(PERIOD_MS, this::endPeriod);
    }

    /** Notes a copy that came from a host port, and gives the bytes that it stands for. */
    double add(Port inPort, int bytes) {
        copiesBySwitch.add(inPort.switchId());
        bytesByPort.add(inPort, bytes);
        return bytes * weights.getOrDefault(inPort, 1.0);
    }

    private void endPeriod() {
        double seconds = (env.nowMs() - beganAtMs) / 1000.0;
        weights.clear();
        for (Port port : bytesByPort.elementSet()) {
            if (copiesBySwitch.count(port.switchId()) >= FULL_SHARE * UdpCopies.PER_S * seconds) {
                double bps = network.load().access(port, port, Direction.FORWARD).get(0).unroutedBps();
                weights.put(port, Math.max(1, bps * seconds / Byte.SIZE / bytesByPort.count(port)));
            }
        }
        copiesBySwitch.clear();
        bytesByPort.clear();
        beganAtMs = env.nowMs();
    }
}
