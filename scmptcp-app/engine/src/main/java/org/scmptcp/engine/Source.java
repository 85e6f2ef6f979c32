package org.scmptcp.engine;

import static java.util.stream.Collectors.joining;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Address;

/**
 * Whom packets are charged to. Only the port cannot be forged, but it may carry many honest hosts, so there are limits
 * at three widths. An address always comes with its station and port: forging one elsewhere does its holder no harm.
 */
@AutoValue
abstract class Source {
    /** From the narrowest to the widest, each with its limits. */
    enum Width {
        ADDRESS(Settings.MAX_ADDRESS_RATE, Settings.MAX_ADDRESS_FLOWS),
        STATION(Settings.MAX_STATION_RATE, Settings.MAX_STATION_FLOWS),
        PORT(Settings.MAX_PORT_RATE, Settings.MAX_PORT_FLOWS);

        final Setting<Integer> maxRate;
        final Setting<Integer> maxFlows;

        Width(Setting<Integer> maxRate, Setting<Integer> maxFlows) {
            this.maxRate = maxRate;
            this.maxFlows = maxFlows;
        }
    }

    abstract Port port();

    abstract Optional<Station> station();

    abstract Optional<Address> address();

    /**
     * Tells whether the station and the address are those that the port sends <em>to</em>. A server cannot help
     * answering a flood, and must not lose its steering towards everybody else for that.
     */
    abstract boolean answers();

    static Source of(Port port) {
        return new AutoValue_Source(port, Optional.empty(), Optional.empty(), false);
    }

    /** The sources that a packet belongs to, the narrowest first. */
    static List<Source> widening(Port port, Station station, Optional<Address> address, boolean answers) {
        Source wide = new AutoValue_Source(port, Optional.of(station), Optional.empty(), answers);
        return address.isEmpty() ? List.of(wide, of(port))
                : List.of(new AutoValue_Source(port, Optional.of(station), address, answers), wide, of(port));
    }

    /** The sources that opened a flow. */
    static List<Source> opening(Flow flow) {
        return widening(flow.route.source(), Station.of(flow.ends.srcMac(), flow.ends.tuple().vlan()),
                Optional.of(flow.ends.tuple().src()), false);
    }

    Width width() {
        return address().isPresent() ? Width.ADDRESS : station().isPresent() ? Width.STATION : Width.PORT;
    }

    /** Names its traffic, as the start of a sentence. */
    String traffic() {
        String who = address().map(Address::toString).or(() -> station().map(Source::mac)).orElse(null);
        return who == null ? "Traffic from the port " + port()
                : answers() ? "Traffic from the port " + port() + " in answer to " + who
                : "Traffic from " + who + " at " + port();
    }

    private static String mac(Station station) {
        return IntStream.of(40, 32, 24, 16, 8, 0)
                .mapToObj(shift -> String.format("%02x", station.mac() >> shift & 0xff)).collect(joining(":"));
    }
}
