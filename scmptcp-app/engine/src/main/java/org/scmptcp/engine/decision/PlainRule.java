package org.scmptcp.engine.decision;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;

/** What one switch, that of the output port, does with unsteered frames for a station. */
@AutoValue
public abstract class PlainRule {
    /** OpenFlow numbers ports from 1. */
    private static final long NO_PORT = 0;

    /** Which of the station's frames it takes. */
    public enum Takes {
        /** Those that come by a host port. */
        FROM_HOSTS,
        /** Those without a label, by whatever port. */
        UNLABELLED,
        /** Those whose label has run out. The station's own switch restores them, and treats them as unlabelled. */
        ARRIVED
    }

    public abstract Takes takes();

    /** By which labels name the station. */
    public abstract int stationId();

    /** Empty if the frame leaves as its host sent it. */
    public abstract Optional<Label> label();

    public abstract Port outPort();

    /** How many more of the station's switches with rules the frame meets. It is 0 in the station's own. */
    public abstract int turn();

    public static PlainRule of(Takes takes, int stationId, Optional<Label> label, Port outPort, int turn) {
        return new AutoValue_PlainRule(takes, stationId, label, outPort, turn);
    }

    /** Drops a station's unlabelled frames in one switch, which would otherwise flood them. */
    public static PlainRule dropAt(String switchId) {
        return of(Takes.UNLABELLED, 0, Optional.empty(), Port.of(switchId, NO_PORT), 1);
    }

    public boolean drops() {
        return outPort().number() == NO_PORT;
    }

    /** The id by which a station's rules name it, if a later engine could not tell that from its address. */
    public static Optional<Integer> unusualId(Station station, List<PlainRule> rules) {
        return rules.stream().findFirst().map(PlainRule::stationId)
                .filter(id -> id != 0 && id != Label.usualStationId(station.mac()));
    }

    /** Of a station's rules, one replaces another if this is equal. */
    public List<Object> place() {
        return List.of(outPort().switchId(), takes(), takes() == Takes.ARRIVED ? stationId() : 0);
    }
}
