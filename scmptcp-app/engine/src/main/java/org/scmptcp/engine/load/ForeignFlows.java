package org.scmptcp.engine.load;

import java.util.List;
import org.scmptcp.engine.util.BoundedTable;

/** The flows that sFlow has lately sampled on a link and that we did not route. At most {@value #LIMIT} are kept. */
final class ForeignFlows {
    private static final int LIMIT = 256;
    private static final long WINDOW_MS = 10_000;

    private final BoundedTable<Object, Seen> flows = new BoundedTable<>(LIMIT);
    private int tcpFlows;
    private double tcpShare;

    void add(long nowMs, Object flow, boolean tcp, long bytes) {
        double earlierBytes = flows.get(flow).map(before -> before.bytesAt(nowMs)).orElse(0.0);
        flows.put(flow, new Seen(nowMs, tcp, earlierBytes + bytes));
    }

    /** Forgets the flows that are no longer seen, and brings the figures up to date. */
    void settle(long nowMs) {
        flows.expireWhile(seen -> nowMs - seen.atMs > WINDOW_MS);
        List<Seen> seenLately = flows.values();
        tcpFlows = (int) seenLately.stream().filter(seen -> seen.tcp).count();
        double all = seenLately.stream().mapToDouble(seen -> seen.bytesAt(nowMs)).sum();
        tcpShare = tcpFlows == 0
                ? 0 : seenLately.stream().filter(seen -> seen.tcp).mapToDouble(s -> s.bytesAt(nowMs)).sum() / all;
    }

    int count() {
        return flows.size();
    }

    int tcpFlows() {
        return tcpFlows;
    }

    /** The share of the foreign bytes that are TCP's, and so will make way for a new flow. */
    double tcpShare() {
        return tcpShare;
    }

    private static final class Seen {
        final long atMs;
        final boolean tcp;
        final double bytes;

        Seen(long atMs, boolean tcp, double bytes) {
            this.atMs = atMs;
            this.tcp = tcp;
            this.bytes = bytes;
        }

        double bytesAt(long nowMs) {
            return bytes * Math.exp(-(double) Math.max(0, nowMs - atMs) / WINDOW_MS);
        }
    }
}
