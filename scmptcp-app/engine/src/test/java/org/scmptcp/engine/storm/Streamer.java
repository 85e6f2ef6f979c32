package org.scmptcp.engine.storm;

import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.Arrays;
import java.util.List;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Tuple;

/** A UDP flow in a storm: one way or both, and large or a trickle. It may pause for longer than its rules stay. */
final class Streamer {
    /** With one in each {@link Party#PERIOD_MS}, the first is large. The second is not, even if each is repeated. */
    private static final int LARGE_BYTES = 6000;
    private static final int SMALL_BYTES = 100;

    final Nic from;
    final Nic to;
    final Ends ends;
    final boolean large;

    private final Fabric fabric;
    private final Weather weather;
    private final byte[] data;
    /** Null if it goes one way. */
    private final byte[] answer;
    private final long countedBytes;
    private boolean paused;
    private boolean silent;

    Streamer(Fabric fabric, Weather weather, Nic from, Nic to, Ends ends) {
        this.fabric = fabric;
        this.weather = weather;
        this.from = from;
        this.to = to;
        this.ends = ends;
        large = !weather.oneIn(4);
        data = Frames.udp(ends, large ? LARGE_BYTES : SMALL_BYTES);
        answer = weather.oneIn(2) ? null
                : Frames.udp(ends.toward(Direction.REVERSE), large && weather.oneIn(2) ? LARGE_BYTES : SMALL_BYTES);
        countedBytes = large ? weather.any(List.of(100_000, 750_000)) : SMALL_BYTES;
        weather.note(large ? "streams" : "trickles", ends.tuple());
        send();
    }

    boolean has(Tuple tuple) {
        return tuple.canonical().equals(ends.tuple().canonical());
    }

    void pause() {
        paused = true;
        weather.note("pauses", ends.tuple());
        weather.after(8000, "resumes", ends.tuple(), () -> paused = false);
    }

    void fallSilent() {
        silent = true;
    }

    long arrivals() {
        return to.received.stream().filter(frame -> Arrays.equals(frame, data)).count();
    }

    boolean isSteered() {
        return fabric.tables.steers(from.port, ends);
    }

    private void send() {
        assertFalse(!large && isSteered(), () -> "a trickle has rules: " + ends.tuple());
        if (!silent && !paused) {
            weather.send(from, data, countedBytes);
            if (answer != null) {
                weather.send(to, answer, answer.length);
            }
        }
        if (!silent) {
            fabric.time.after(Party.PERIOD_MS, this::send);
        }
    }
}
