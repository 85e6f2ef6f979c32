package org.scmptcp.engine;

import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/**
 * Brings all of a connection's packets to one node.
 *
 * <p>A packet first goes to its tuple's home. The home of a first subflow owns the connection. The home of a join
 * passes it to that owner, and remembers having done so, because the SYN/ACK can outrun the store's replication.
 */
final class Ownership {
    private static final int MAX_REDIRECTS = 10_000;
    private static final long REDIRECT_MS = 60_000;

    private final Context context;
    private final Cluster cluster;
    private final Recent<Tuple, String> redirects = new Recent<>(MAX_REDIRECTS);

    Ownership(Context context, Cluster cluster) {
        this.context = context;
        this.cluster = cluster;
    }

    /** Passes a packet of no local flow to its home or its remembered owner, and tells whether it did. */
    boolean passOn(Packet packet, Segment segment) {
        if (packet.stage() == Packet.Stage.FROM_SWITCH
                && pass(packet, cluster.home(segment.tuple()), Packet.Stage.AT_HOME)) {
            return true;
        }
        Tuple tuple = segment.tuple().canonical();
        if (segment.isSyn()) {
            redirects.remove(tuple);
        }
        return redirects.get(tuple).filter(owner -> pass(packet, owner, Packet.Stage.AT_OWNER)).isPresent();
    }

    /** Passes a packet to its connection's owner if that is another node, and tells whether it did. */
    boolean passToOwner(Packet packet, Segment segment, String owner) {
        boolean passed = pass(packet, owner, Packet.Stage.AT_OWNER);
        if (passed) {
            redirects.put(context.nowMs(), segment.tuple().canonical(), owner);
        }
        return passed;
    }

    void tick() {
        redirects.expire(context.nowMs() - REDIRECT_MS);
    }

    private boolean pass(Packet packet, String node, Packet.Stage stage) {
        if (node.equals(cluster.self()) || !cluster.nodes().contains(node) || packet.stage() == Packet.Stage.AT_OWNER) {
            return false;
        }
        context.decide(dataplane -> dataplane.handOver(node, new Packet(packet.inPort(), packet.frame(), stage)));
        return true;
    }
}
