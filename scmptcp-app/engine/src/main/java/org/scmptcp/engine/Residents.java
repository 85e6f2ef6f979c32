package org.scmptcp.engine;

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

    private final Context context;
    private final PlainRules plainRules;
    private final Repair repair;
    private final Recent<Station, Station> learned = new Recent<>(MAX_LEARNED);

    Residents(Context context, PlainRules plainRules, Repair repair) {
        this.context = context;
        this.plainRules = plainRules;
        this.repair = repair;
    }

    void seen(Station station, Port port) {
        learned.remove(station);
        place(station, port);
    }

    void gone(Station station) {
        learned.remove(station);
        context.stations.remove(station);
        plainRules.update(station);
    }

    /** A port on probation may be a link, and then the sender is elsewhere. */
    void heard(Port inPort, Frame frame) {
        Station station = Station.of(frame.srcMac(), frame.vlan());
        Optional<Port> known = context.locate(station);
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
