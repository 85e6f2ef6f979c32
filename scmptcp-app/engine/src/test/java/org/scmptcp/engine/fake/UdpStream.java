package org.scmptcp.engine.fake;

import java.util.Arrays;
import java.util.List;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Tuple;

/** One direction of a UDP flow, which sends at a steady rate between {@link #start} and {@link #stop}. */
public final class UdpStream {
    public static final int FRAME_BYTES = 1250;
    private static final long PERIOD_MS = 50;

    public final Nic from;
    public final Nic to;
    public final Ends ends;
    public final byte[] frame;
    public int sent;

    private final Fabric fabric;
    private boolean running;

    public UdpStream(Fabric fabric, Nic from, int srcPort, Nic to, int dstPort) {
        this(fabric, from, to, from.udpTo(to, srcPort, dstPort));
    }

    public UdpStream(Fabric fabric, Nic from, Nic to, Ends ends) {
        this.fabric = fabric;
        this.from = from;
        this.to = to;
        this.ends = ends;
        frame = Frames.udp(ends, FRAME_BYTES);
    }

    public UdpStream back() {
        return new UdpStream(fabric, to, from, ends.toward(Direction.REVERSE));
    }

    /** It sends 200 kbit/s in frames, which the counters take for that rate. */
    public UdpStream start(double bps) {
        running = true;
        send((long) (bps * PERIOD_MS / 8000));
        return this;
    }

    public void stop() {
        running = false;
    }

    private void send(long countedBytes) {
        if (running) {
            sent++;
            fabric.send(from, frame, countedBytes);
            fabric.time.after(PERIOD_MS, () -> send(countedBytes));
        }
    }

    public Tuple tuple() {
        return ends.tuple();
    }

    public boolean isSteered() {
        return fabric.tables.steers(from.port, ends);
    }

    public long arrived() {
        return to.received.stream().filter(each -> Arrays.equals(each, frame)).count();
    }

    /** The switches that a frame crosses now, as their digits. */
    public String path() {
        int before = to.received.size();
        sent++;
        fabric.send(from, frame);
        fabric.time.run(20);
        List<byte[]> since = to.received.subList(before, to.received.size());
        for (int i = since.size() - 1; i >= 0; i--) {
            if (Arrays.equals(since.get(i), frame)) {
                return String.join("", to.paths.get(before + i));
            }
        }
        return "";
    }
}
