package org.scmptcp.app.cluster;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Optional;
import org.onosproject.cluster.ClusterMetadata;
import org.onosproject.cluster.ClusterService;
import org.onosproject.cluster.ControllerNode;
import org.onosproject.cluster.Leader;
import org.onosproject.cluster.Leadership;
import org.onosproject.cluster.LeadershipService;
import org.onosproject.cluster.NodeId;
import org.onosproject.store.service.StorageException;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.app.runtime.Worker;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's candidacy, by ONOS's {@link LeadershipService}.
 *
 * <p>Events cannot tell a node that is paused or cut off that it has lost. So it runs for leader again and again, which
 * is a write to the store that keeps its session alive and returns the true outcome, and may act only for a while
 * after each. That also restores a candidacy that was lost with a session, as ONOS does for leaders only.
 */
public final class LeaderElection {
    static final String TOPIC = ScmptcpService.APP_NAME;
    /** Less than the 2,500 ms of silence after which ONOS, by default, elects another. */
    static final long LEASE_MS = 2000;

    private static final long RENEW_MS = 400;
    /** After resigning, so that a node that cannot lead does not spin. */
    private static final long REST_MS = 5000;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final ClusterService cluster;
    private final LeadershipService service;
    private final NodeId self;
    private volatile boolean clustered;
    private volatile Leadership latest = new Leadership(TOPIC, null, List.of());
    private volatile LeaderLease lease;
    /** When the store last answered. A call to one that is gone may wait for long before it fails. */
    private volatile long answeredAtMs = Time.nowMs();
    private long restUntilMs = Long.MIN_VALUE;
    private boolean failing;

    public LeaderElection(ClusterService cluster, ClusterMetadata metadata, LeadershipService service) {
        this.cluster = cluster;
        this.service = service;
        clustered = metadata.getStorageDnsService() != null || !metadata.getStorageNodes().isEmpty();
        self = cluster.getLocalNode().id();
    }

    /**
     * Returns after the first renewal.
     *
     * @param onRenewal comes after each later renewal that asked the store, and must not block
     */
    public void start(Lifetime lifetime, Runnable onRenewal) {
        lifetime.onStop(() -> {
            lease().ifPresent(LeaderLease::revoke);
            service.withdraw(TOPIC);
        });
        Worker thread = lifetime.worker("election", 1);
        Runnable renewal = () -> {
            if (ask()) {
                onRenewal.run();
            }
        };
        lifetime.listen(service, event -> {
            if (clustered && event.subject().topic().equals(TOPIC)) {
                thread.execute(renewal);
            }
        });
        ask();
        thread.every(RENEW_MS, renewal);
    }

    public NodeId self() {
        return self;
    }

    /** The other nodes that ONOS lists. It goes on listing a dead one for some seconds. */
    List<NodeId> others() {
        return cluster.getNodes().stream().map(ControllerNode::id).filter(id -> !id.equals(self)).collect(toList());
    }

    /** Whether this node has its stores outside itself, or has ever seen another node. */
    public boolean isClustered() {
        return clustered;
    }

    /** Revoking it is to resign. */
    public Optional<LeaderLease> lease() {
        return Optional.ofNullable(lease).filter(held -> !held.isRevoked());
    }

    /** The leader, unless that is this node. */
    public Optional<NodeId> otherLeader() {
        return Optional.ofNullable(latest.leaderNodeId()).filter(id -> !id.equals(self));
    }

    /** Tells whether the application runs on a node. Null is none. */
    public boolean isCandidate(NodeId node) {
        return node != null && latest.candidates().contains(node);
    }

    public List<NodeId> otherCandidates() {
        return latest.candidates().stream().filter(id -> !id.equals(self)).collect(toList());
    }

    public boolean hasOtherCandidates() {
        return !otherCandidates().isEmpty();
    }

    /** Why a node of a cluster neither leads nor reaches a leader. */
    public String obstacle() {
        long silentMs = Time.nowMs() - answeredAtMs;
        if (silentMs >= LEASE_MS) {
            return "scMPTCP has no leader here, since ONOS's store has not answered node " + self + " for "
                    + silentMs / 1000 + " s. Check that Atomix runs, and that this node reaches it.";
        }
        return otherLeader().map(other -> "The leader, node " + other + ", does not answer node " + self + ". "
                + Membership.PARTITION_ADVICE).orElse("scMPTCP has no leader yet; try again in a few seconds");
    }

    private synchronized boolean ask() {
        clustered = clustered || cluster.getNodes().size() > 1;
        if (!clustered && lease().isPresent()) {
            // Nobody else could be elected.
            return false;
        }
        try {
            if (lease != null && lease.isRevoked()) {
                service.withdraw(TOPIC);
                lease = null;
                restUntilMs = Time.nowMs() + REST_MS;
            }
            long askedAtMs = Time.nowMs();
            boolean runs = askedAtMs >= restUntilMs;
            Leadership outcome = runs ? service.runForLeadership(TOPIC) : service.getLeadership(TOPIC);
            latest = outcome == null ? new Leadership(TOPIC, null, List.of()) : outcome;
            follow(runs ? latest.leader() : null, clustered ? askedAtMs + LEASE_MS : LeaderLease.FOR_EVER);
            answeredAtMs = Time.nowMs();
            failing = false;
        } catch (StorageException e) {
            if (!failing) {
                log.warn("ONOS's store does not answer, so this node cannot lead: {}", e.toString());
            }
            failing = true;
        }
        return true;
    }

    private void follow(Leader leader, long untilMs) {
        boolean won = leader != null && leader.nodeId().equals(self);
        if (lease != null && !(won && leader.term() == lease.term)) {
            lease.revoke();
            lease = null;
        }
        if (lease != null) {
            lease.renew(untilMs);
        } else if (won) {
            lease = new LeaderLease(leader.term(), leader.termStartTime(), untilMs);
        }
    }
}
