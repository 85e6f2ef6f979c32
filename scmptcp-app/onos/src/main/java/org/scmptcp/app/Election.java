package org.scmptcp.app;

import java.util.List;
import java.util.Optional;
import org.onosproject.cluster.ClusterMetadata;
import org.onosproject.cluster.ClusterService;
import org.onosproject.cluster.Leader;
import org.onosproject.cluster.Leadership;
import org.onosproject.cluster.LeadershipEventListener;
import org.onosproject.cluster.LeadershipService;
import org.onosproject.cluster.NodeId;
import org.onosproject.store.service.StorageException;
import org.scmptcp.api.ScmptcpService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's candidacy.
 *
 * <p>Events cannot tell a node that is paused or cut off that it has lost. So it runs for office again and again, which
 * is a write to the store that keeps its session alive and returns the true outcome, and may act only for a while
 * after each. That also restores a candidacy that was lost with a session, as ONOS does for leaders only.
 */
final class Election {
    static final String TOPIC = ScmptcpService.APP_NAME;
    /** Less than the 2,500 ms of silence after which ONOS, by default, elects another. */
    static final long LEASE_MS = 2000;

    private static final long ROUND_MS = 400;
    /** After resigning, so that a node that cannot lead does not spin. */
    private static final long REST_MS = 5000;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final ClusterService cluster;
    private final LeadershipService service;
    private final NodeId self;
    private final Runnable onRound;
    private final Chores thread;
    private final LeadershipEventListener listener;
    private volatile boolean clustered;
    private volatile Leadership latest = new Leadership(TOPIC, null, List.of());
    private volatile Mandate mandate;
    private long restUntilMs = Long.MIN_VALUE;
    private boolean failing;

    /** The callback comes after each round that asked the store, and must not block. */
    Election(Onos onos, Faults faults, Runnable onRound) {
        cluster = onos.cluster;
        service = onos.leadership;
        ClusterMetadata metadata = onos.metadata.getClusterMetadata();
        clustered = metadata.getStorageDnsService() != null || !metadata.getStorageNodes().isEmpty();
        this.onRound = onRound;
        self = cluster.getLocalNode().id();
        thread = new Chores("election", 1, faults);
        listener = event -> {
            if (clustered && event.subject().topic().equals(TOPIC)) {
                thread.execute(this::round);
            }
        };
    }

    /** Returns after the first round, which does not call back. */
    void start() {
        service.addListener(listener);
        ask();
        thread.every(ROUND_MS, this::round);
    }

    void stop() {
        service.removeListener(listener);
        thread.stop();
        mandate().ifPresent(Mandate::revoke);
        service.withdraw(TOPIC);
    }

    /** Whether this node has its stores outside itself, or has ever seen another node. */
    boolean isClustered() {
        return clustered;
    }

    /** Revoking it is to resign. */
    Optional<Mandate> mandate() {
        return Optional.ofNullable(mandate).filter(held -> !held.isRevoked());
    }

    Optional<NodeId> leader() {
        return Optional.ofNullable(latest.leaderNodeId());
    }

    /** The nodes on which the application runs. */
    List<NodeId> candidates() {
        return latest.candidates();
    }

    private void round() {
        if (ask()) {
            onRound.run();
        }
    }

    private synchronized boolean ask() {
        clustered = clustered || cluster.getNodes().size() > 1;
        if (!clustered && mandate().isPresent()) {
            // Nobody else could be elected.
            return false;
        }
        try {
            if (mandate != null && mandate.isRevoked()) {
                service.withdraw(TOPIC);
                mandate = null;
                restUntilMs = EngineLoop.nowMs() + REST_MS;
            }
            long askedAtMs = EngineLoop.nowMs();
            boolean runs = askedAtMs >= restUntilMs;
            Leadership outcome = runs ? service.runForLeadership(TOPIC) : service.getLeadership(TOPIC);
            latest = outcome == null ? new Leadership(TOPIC, null, List.of()) : outcome;
            follow(runs ? latest.leader() : null, clustered ? askedAtMs + LEASE_MS : Mandate.FOR_EVER);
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
        if (mandate != null && !(won && leader.term() == mandate.term)) {
            mandate.revoke();
            mandate = null;
        }
        if (mandate != null) {
            mandate.renew(untilMs);
        } else if (won) {
            mandate = new Mandate(leader.term(), leader.termStartTime(), untilMs);
        }
    }
}
