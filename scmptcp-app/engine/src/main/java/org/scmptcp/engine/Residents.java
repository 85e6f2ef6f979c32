package org.scmptcp.engine;

import com.google.common.hash.Hashing;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Frame;

/**
 * Keeps the stations where they are. ONOS knows only those that speak IP, and by default only IPv4, so the others are
 * learned from their frames. Without plain rules, whatever was sent to them would be flooded.
 */
final class Residents {
    static final int MAX_LEARNED = 4096;
    /** A station that is still there is then learned again from its next frame. */
    static final long LEARNED_MS = 600_000;

    private static final int MAX_FLOODS = 4096;

    private final Context context;
    private final PlainRules plainRules;
    private final Repair repair;
    private final Recent<Station, Station> learned = new Recent<>(MAX_LEARNED);
    /** Where each recent flood was first seen, by a hash of its bytes. */
    private final Recent<Long, Port> origins = new Recent<>(MAX_FLOODS);
    /** The stations whose floods have lately come back, each with the port by which they did. */
    private final Recent<Map.Entry<Station, Port>, Boolean> echoes = new Recent<>(MAX_FLOODS);

    Residents(Context context, PlainRules plainRules, Repair repair) {
        this.context = context;
        this.plainRules = plainRules;
        this.repair = repair;
    }

    /** ONOS takes an echo for a move. Plain rules that led to an undiscovered link would send frames in circles. */
    void seen(Station station, Port port) {
        learned.remove(station);
        if (context.locate(station).filter(old -> !old.equals(port)).isEmpty()) {
            context.probation.vouch(port);
            place(station, port);
        } else if (echoes.get(Map.entry(station, port)).isEmpty()) {
            context.probation.suspect(port);
            place(station, port);
        }
    }

    /** Notes a frame that the engine is to flood. */
    void flooded(Port inPort, Frame frame) {
        Station station = Station.of(frame.srcMac(), frame.vlan());
        long print = Hashing.sipHash24().hashBytes(frame.bytes()).asLong();
        Optional<Port> origin = origins.get(print);
        if (origin.isEmpty()) {
            origins.put(context.nowMs(), print, inPort);
        } else if (!origin.get().equals(inPort) && context.probation.isServedBy(inPort)) {
            echoes.put(context.nowMs(), Map.entry(station, inPort), true);
        }
        if (!origin.or(() -> context.locate(station)).orElse(inPort).equals(inPort)) {
            context.probation.suspect(inPort);
        } else if (context.locate(station).equals(Optional.of(inPort))) {
            context.probation.vouch(inPort);
        }
    }

    void gone(Station station) {
        learned.remove(station);
        context.stations.remove(station);
        plainRules.update(station);
    }

    /** Notes a frame that its switch has forwarded. A port on probation may be a link, and its sender elsewhere. */
    void heard(Port inPort, Frame frame) {
        Station station = Station.of(frame.srcMac(), frame.vlan());
        Optional<Port> known = context.locate(station);
        known.filter(inPort::equals).ifPresent(context.probation::vouch);
        boolean ours = learned.get(station).isPresent();
        if (known.equals(Optional.of(inPort)) || known.isPresent() && !ours || frame.isFromGroup()
                || !context.probation.isOver(inPort) || !context.isSendersPort(inPort, frame)) {
            return;
        }
        if (!ours && learned.isFull()) {
            context.count(Counter.STATION_LIMIT);
        } else {
            learned.put(context.nowMs(), station, station);
            place(station, inPort);
        }
    }

    void tick() {
        origins.expire(context.nowMs() - PlainForwarder.ECHO_MS);
        echoes.expire(context.nowMs() - PlainForwarder.ECHO_MS);
        learned.expire(context.nowMs() - LEARNED_MS).forEach(this::gone);
    }

    private void place(Station station, Port port) {
        Optional<Port> before = context.stations.locate(station);
        if (!context.stations.put(station, port)) {
            context.count(Counter.STATION_LIMIT);
        }
        plainRules.update(station);
        if (!before.equals(Optional.of(port))) {
            context.leftPorts.moved(context.nowMs(), station, before, port);
            repair.stationMoved(station, port);
        }
    }
}
