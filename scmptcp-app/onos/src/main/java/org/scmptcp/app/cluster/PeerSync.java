package org.scmptcp.app.cluster;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.onosproject.cluster.NodeId;
import org.scmptcp.api.NodeInfo;
import org.scmptcp.api.Warning;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.app.runtime.Worker;
import org.scmptcp.app.store.ConfigFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this node in touch with the others. A follower greets the leader, and so knows whether it has one. Each
 * greeting also compares the editions of their {@link ReplicatedFiles}, and whoever is behind fetches.
 */
public final class PeerSync implements Peer {
    /** A node that takes longer to answer is taken for gone. */
    public static final Duration PATIENCE = Duration.ofMillis(LeaderElection.LEASE_MS);

    private static final Duration COPYING = Duration.ofSeconds(30);
    private static final long GREET_MS = 200;
    private static final long RETRY_MS = 10_000;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final LeaderElection election;
    private final Membership membership;
    private final ReplicatedFiles files;
    private final ReplicatedRecords records;
    private final Rpc<Peer> peers;
    private final Runnable requireLeading;
    private final Supplier<List<Warning>> warnings;
    private final Supplier<List<String>> intentKeys;
    private Worker copier;
    private volatile NodeId reached;
    private long copyFromMs = Long.MIN_VALUE;

    /**
     * The last three are about this node.
     *
     * @param requireLeading throws {@link IllegalStateException} unless it leads
     */
    public PeerSync(LeaderElection election, Membership membership, ReplicatedFiles files, ReplicatedRecords records,
            Rpc<Peer> peers, Runnable requireLeading, Supplier<List<Warning>> warnings,
            Supplier<List<String>> intentKeys) {
        this.election = election;
        this.membership = membership;
        this.files = files;
        this.records = records;
        this.peers = peers;
        this.requireLeading = requireLeading;
        this.warnings = warnings;
        this.intentKeys = intentKeys;
    }

    public void start(Lifetime lifetime) {
        copier = lifetime.worker("copying", 1);
        lifetime.worker("greeting", 1).every(GREET_MS, this::greetLeader);
        peers.serve(lifetime, () -> this);
    }

    /** The other node that leads, while it answers. */
    public Optional<NodeId> leader() {
        return Optional.ofNullable(reached).filter(node -> election.lease().isEmpty());
    }

    /** A call has failed. Nothing more is sent until a greeting is answered. */
    public synchronized void lost(NodeId leader, String cause) {
        if (leader.equals(reached)) {
            reached = null;
            log.info("Out of touch with the leader: {}", cause);
        }
    }

    /** Tells whether the application runs on a node, in whatever role. */
    public boolean answers(NodeId node) {
        try {
            return peers.at(node, PATIENCE, () -> true).editions() != null;
        } catch (IllegalStateException e) {
            return false;
        }
    }

    /** For a new leader: takes the records, and the latest files that any candidate has. */
    public void prepareToLead(LeaderLease lease) {
        if (election.isClustered()) {
            records.connect();
            eachOther(election::isCandidate, node -> catchUp(node.id()));
        }
        records.lead(lease);
    }

    /** Has a term's changes to the files made on every node: each returns once the followers in touch have it. */
    public ConfigFile.Guard guard(LeaderLease lease) {
        return (path, byOperator, change) -> {
            files.change(lease, election.isClustered(), path, byOperator, change);
            eachOther(membership::follows, node -> follower(node).catchUp(election.self().id()));
        };
    }

    /** The keys of the application's intents that the other nodes know of. */
    public Set<String> intentKeysElsewhere() {
        Set<String> keys = new HashSet<>();
        eachOther(node -> true, node -> keys.addAll(follower(node).intentKeys()));
        return keys;
    }

    private Peer follower(NodeId node) {
        return peers.at(node, COPYING, () -> membership.follows(node));
    }

    private void eachOther(Predicate<NodeId> wanted, Consumer<NodeId> call) {
        for (NodeId node : Iterables.filter(election.others(), wanted::test)) {
            try {
                call.accept(node);
            } catch (IllegalStateException e) {
                // If it is alive, its next greeting makes up for this.
                log.debug("{} did not answer", node, e);
            }
        }
    }

    private void greetLeader() {
        if (!election.isClustered()) {
            return;
        }
        records.connect();
        membership.noticed(election.others(), election::isCandidate);
        Optional<NodeId> leader = election.otherLeader();
        Optional.ofNullable(reached).filter(old -> !leader.equals(Optional.of(old)))
                .ifPresent(old -> lost(old, "its term is over"));
        leader.ifPresent(this::greetLeader);
    }

    private void greetLeader(NodeId leader) {
        BooleanSupplier stillLeads = () -> election.otherLeader().equals(Optional.of(leader));
        try {
            Map<String, Edition> theirs =
                    peers.at(leader, PATIENCE, stillLeads).greet(membership.self(), warnings.get(), editions());
            if (!leader.equals(reached)) {
                log.info("Following {}", leader);
            }
            reached = leader;
            catchUpSoon(leader, theirs);
        } catch (IllegalStateException e) {
            lost(leader, e.getMessage());
        }
    }

    /** After a failure it pauses, since a node with a full disk would fetch a large plan five times a second. */
    private void catchUpSoon(NodeId node, Map<String, Edition> theirs) {
        if (files.isBehind(theirs)) {
            copier.coalesce(node, () -> {
                if (Time.nowMs() >= copyFromMs) {
                    copyFrom(node, theirs);
                    copyFromMs = Time.nowMs() + (files.problem().isPresent() ? RETRY_MS : 0);
                }
            });
        }
    }

    private void copyFrom(NodeId node, Map<String, Edition> theirs) {
        files.catchUp(peers.at(node, COPYING, () -> election.others().contains(node)), theirs);
    }

    @Override
    public Map<String, Edition> greet(NodeInfo node, List<Warning> problems, Map<String, Edition> editions) {
        requireLeading.run();
        if (membership.heard(node, problems)) {
            records.resend();
        }
        // After a restart of all nodes, the first to come up may be one that had missed a change.
        catchUpSoon(NodeId.nodeId(node.id()), editions);
        return editions();
    }

    @Override
    public Map<String, Edition> editions() {
        return files.editions();
    }

    @Override
    public void copy(String name, OutputStream out) throws IOException {
        files.copy(name, out);
    }

    @Override
    public List<String> intentKeys() {
        return intentKeys.get();
    }

    @Override
    public void catchUp(String id) {
        NodeId node = NodeId.nodeId(id);
        copyFrom(node, peers.at(node, PATIENCE, () -> election.others().contains(node)).editions());
    }
}
