package org.scmptcp.engine.handshake;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.HashSet;
import java.util.Set;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.decision.UdpCopies;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.BoundedTable;

/**
 * Estimates how many bytes a copy of UDP stands for. While its switch's meter has room, that is its own. At a full
 * meter, it is what its port's counters show beyond the steered flows, since that port's last copy, in proportion to
 * its size. Without that, a thousand large flows would look like a thousand small ones.
 */
final class CopyWeights {
    private static final long PERIOD_MS = 1000;
    /** With this share of its rate, a meter counts as full. */
    private static final double FULL_SHARE = 0.8;
    /** Each copy's share in its port's mean size. */
    private static final double SMOOTHING = 0.1;

    private final Environment env;
    private final Network network;
    /** The network bounds all three. The first is of the present period, and the second of the last. */
    private final Multiset<String> copiesBySwitch = HashMultiset.create();
    private final Set<String> full = new HashSet<>();
    private final BoundedTable<Port, Double> meanBytes;
    /** When the present period began, and the last. */
    private long beganAtMs;
    private long lastBeganAtMs;

    CopyWeights(Environment env, Network network) {
        this.env = env;
        this.network = network;
        meanBytes = env.table(Integer.MAX_VALUE, UdpTracker.MEMORY_MS);
        env.every(PERIOD_MS, this::endPeriod);
    }

    /** Notes a copy that came from a host port, and gives the bytes that it stands for. */
    double add(Port inPort, int bytes) {
        long gapMs = full.contains(inPort.switchId()) && meanBytes.contains(inPort) ? meanBytes.ageMs(inPort) : 0;
        copiesBySwitch.add(inPort.switchId());
        double mean = meanBytes.get(inPort).map(old -> old + SMOOTHING * (bytes - old)).orElse((double) bytes);
        meanBytes.put(inPort, mean);
        double bps = network.load().access(inPort, inPort, Direction.FORWARD).get(0).unroutedBps();
        return bytes * Math.max(1, bps / Byte.SIZE * gapMs / 1000 / mean);
    }

    /** If the engine was held up in this period or the last, the copies of all that time may have come in this one. */
    private void endPeriod() {
        long spanMs = Math.max(PERIOD_MS, env.nowMs() - lastBeganAtMs - PERIOD_MS);
        lastBeganAtMs = beganAtMs;
        beganAtMs = env.nowMs();
        full.clear();
        copiesBySwitch.elementSet().stream()
                .filter(id -> copiesBySwitch.count(id) >= FULL_SHARE * UdpCopies.PER_S * spanMs / 1000)
                .forEach(full::add);
        copiesBySwitch.clear();
    }
}
