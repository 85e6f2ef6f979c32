package org.scmptcp.engine.load;

import com.google.auto.value.AutoValue;
import org.scmptcp.api.LinkInfo.Source;
import org.scmptcp.engine.topology.Port;

/** A port's counters at one moment. All are totals; one that goes back starts a new measurement. */
@AutoValue
public abstract class PortReading {
    public abstract Source source();

    public abstract Port port();

    /** When the switch read them, as nearly as is known, by the engine's clock. */
    public abstract long atMs();

    /** The same moment by the switch's own clock, from any start, or {@link RateMeter#NO_CLOCK}. */
    public abstract long clockMs();

    public abstract long receivedBytes();

    public abstract long sentBytes();

    public abstract long sentPackets();

    /** The packets that the port should have sent and dropped instead. */
    public abstract long droppedPackets();

    public static PortReading of(Source source, Port port, long atMs,
            long receivedBytes, long sentBytes, long sentPackets, long droppedPackets) {
        return new AutoValue_PortReading(
                source, port, atMs, RateMeter.NO_CLOCK, receivedBytes, sentBytes, sentPackets, droppedPackets);
    }

    public PortReading withClock(long clockMs) {
        return new AutoValue_PortReading(
                source(), port(), atMs(), clockMs, receivedBytes(), sentBytes(), sentPackets(), droppedPackets());
    }
}
