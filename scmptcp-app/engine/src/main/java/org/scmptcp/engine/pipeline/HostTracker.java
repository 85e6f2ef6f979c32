package org.scmptcp.engine.pipeline;

import com.google.common.hash.Hashing;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.PortProbation;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.Frame;

/**
 * Keeps the hosts where they are. ONOS knows only those that speak IP, and by default only IPv4, so the others are
 * learned from their frames. Without plain rules, whatever was sent to them would be flooded.
 */
public final class HostTracker {
    static final int MAX_LEARNED = 4096;
    /** A host that is still there is then learned again from its next frame. */
    static final long LEARNED_MS = 600_000;

    private static final int MAX_FLOODS = 4096;

    private final Environment env;
    private final PortProbation probation;
    private final Network network;
    private final PlainRules plainRules;
    private final BiConsumer<HostKey, Port> moveListener;

    private final BoundedTable<HostKey, HostKey> learned;
    /** Where each recent flood was first seen, by a hash of its bytes. */
    private final BoundedTable<Long, Port> origins;
    /** The hosts whose floods have lately come back, each with the port by which they did. */
    private final BoundedTable<Map.Entry<HostKey, Port>, Boolean> echoes;

    public HostTracker(Environment env, PortProbation probation, Network network, PlainRules plainRules,
            BiConsumer<HostKey, Port> moveListener) {
        this.env = env;
        this.probation = probation;
        this.network = network;
        this.plainRules = plainRules;
        this.moveListener = moveListener;
        learned = env.table(MAX_LEARNED);
        origins = env.table(MAX_FLOODS, PlainForwarder.ECHO_MS);
        echoes = env.table(MAX_FLOODS, PlainForwarder.ECHO_MS);
        env.everyTick(() -> learned.expire(LEARNED_MS).forEach(this::gone));
    }

    /** ONOS takes an echo for a move. Plain rules that led to an undiscovered link would send frames in circles. */
    public void seen(HostKey host, Port port) {
        learned.remove(host);
        if (network.locate(host).filter(old -> !old.equals(port)).isEmpty()) {
            probation.vouch(port);
            place(host, port);
        } else if (echoes.get(Map.entry(host, port)).isEmpty()) {
            probation.suspect(port);
            place(host, port);
        }
    }

    /** Notes a frame that the engine is to flood. */
    public void flooded(Port inPort, Frame frame) {
        HostKey host = HostKey.of(frame.srcMac(), frame.vlan());
        long print = Hashing.sipHash24().hashBytes(frame.bytes()).asLong();
        Optional<Port> origin = origins.get(print);
        if (origin.isEmpty()) {
            origins.put(print, inPort);
        } else if (!origin.get().equals(inPort) && probation.isServedBy(inPort)) {
            echoes.put(Map.entry(host, inPort), true);
        }
        if (!origin.or(() -> network.locate(host)).orElse(inPort).equals(inPort)) {
            probation.suspect(inPort);
        } else if (network.locate(host).equals(Optional.of(inPort))) {
            probation.vouch(inPort);
        }
    }

    public void gone(HostKey host) {
        learned.remove(host);
        network.forget(host);
        plainRules.update(host);
    }

    /** Notes a frame that its switch has forwarded. A port on probation may be a link, and its sender elsewhere. */
    public void heard(Port inPort, Frame frame) {
        HostKey host = HostKey.of(frame.srcMac(), frame.vlan());
        Optional<Port> known = network.locate(host);
        known.filter(inPort::equals).ifPresent(probation::vouch);
        boolean ours = learned.contains(host);
        if (known.equals(Optional.of(inPort)) || known.isPresent() && !ours || frame.isFromGroup()
                || !probation.isOver(inPort) || !network.isSendersPort(inPort, frame)) {
            return;
        }
        if (!ours && learned.isFull()) {
            env.count(Counter.STATION_LIMIT);
        } else {
            learned.put(host, host);
            place(host, inPort);
        }
    }

    private void place(HostKey host, Port port) {
        Optional<Port> before = network.lastPort(host);
        if (!network.place(host, port)) {
            env.count(Counter.STATION_LIMIT);
        }
        plainRules.update(host);
        if (!before.equals(Optional.of(port))) {
            moveListener.accept(host, port);
        }
    }
}
