package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.onosproject.cluster.ControllerNode;
import org.onosproject.cluster.NodeId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps this node in touch with the others. A follower greets the leader, and so knows whether it has one. */
final class Liaison implements Peer {
    static final Duration PATIENCE = Duration.ofMillis(Election.LEASE_MS);

    private static final Duration COPYING = Duration.ofSeconds(30);
    private static final long GREET_MS = 200;
    private static final long RETRY_MS = 10_000;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final Member member;
    private final Remote<Peer> peers;
    /** One greets, and one copies files. */
    private final Chores threads;
    private final AtomicBoolean copying = new AtomicBoolean();
    private volatile NodeId reached;
    private volatile long copyFromMs = Long.MIN_VALUE;

    Liaison(Member member) {
        this.member = member;
        peers = new Remote<>(Peer.class, true, member.onos.messages, member.faults);
        threads = new Chores("liaison", 2, member.faults);
    }

    void start() {
        peers.serve(() -> this);
        threads.every(GREET_MS, this::greetLeader);
    }

    void stop() {
        peers.stop();
        threads.stop();
    }

    /** The other node that leads, while it answers. */
    Optional<NodeId> leader() {
        return Optional.ofNullable(reached).filter(node -> member.election.mandate().isEmpty());
    }

    /** A call has failed. Nothing more is sent until a greeting is answered. */
    synchronized void lost(NodeId leader, String cause) {
        if (leader.equals(reached)) {
            reached = null;
            log.info("Out of touch with the leader: {}", cause);
        }
    }

    /** Tells whether the application runs on a node, in whatever role. */
    boolean answers(NodeId node) {
        try {
            return peers.at(node, PATIENCE, () -> true).editions() != null;
        } catch (IllegalStateException e) {
            return false;
        }
    }

    /** For a new leader: takes the latest files that any candidate has. ONOS lists a dead node for seconds more. */
    void gather() {
        eachOther(node -> {
            if (member.election.candidates().contains(node)) {
                catchUp(node.id());
            }
        });
    }

    /** For the leader, after a change: returns once the followers that are in touch have it too. */
    void spread() {
        eachOther(node -> {
            if (member.roster.follows(node.id())) {
                peers.at(node, COPYING, () -> member.roster.follows(node.id())).catchUp(member.id.id());
            }
        });
    }

    /** The keys of the application's intents that the other nodes know of. */
    Set<String> intents() {
        Set<String> keys = new HashSet<>();
        eachOther(node -> keys.addAll(peers.at(node, COPYING, () -> member.roster.follows(node.id())).intentKeys()));
        return keys;
    }

    private void eachOther(Consumer<NodeId> call) {
        for (NodeId node : others()) {
            try {
                call.accept(node);
            } catch (IllegalStateException e) {
                // If it is alive, its next greeting makes up for this.
                log.debug("{} did not answer", node, e);
            }
        }
    }

    private List<NodeId> others() {
        return member.onos.cluster.getNodes().stream().map(ControllerNode::id).filter(id -> !id.equals(member.id))
                .collect(toList());
    }

    private void greetLeader() {
        if (!member.election.isClustered()) {
            return;
        }
        member.records.connect();
        member.roster.noticed(others().stream().map(NodeId::id).collect(toList()));
        Optional<NodeId> leader = member.election.leader().filter(id -> !id.equals(member.id));
        Optional.ofNullable(reached).filter(old -> !leader.equals(Optional.of(old)))
                .ifPresent(old -> lost(old, "its term is over"));
        leader.ifPresent(this::greetLeader);
    }

    private void greetLeader(NodeId leader) {
        BooleanSupplier stillLeads = () -> member.election.leader().equals(Optional.of(leader));
        try {
            Map<String, Edition> theirs = peers.at(leader, PATIENCE, stillLeads)
                    .greet(Report.of(member.relay.info(), member.problems(), editions()));
            if (!leader.equals(reached)) {
                log.info("Following {}", leader);
            }
            reached = leader;
            catchUpSoon(leader, theirs);
        } catch (IllegalStateException e) {
            lost(leader, e.getMessage());
        }
    }

    private void catchUpSoon(NodeId node, Map<String, Edition> theirs) {
        if (EngineLoop.nowMs() >= copyFromMs && member.files.isBehind(theirs) && copying.compareAndSet(false, true)) {
            threads.execute(() -> {
                try {
                    copyFrom(node, theirs);
                    copyFromMs = EngineLoop.nowMs() + (member.files.problem().isPresent() ? RETRY_MS : 0);
                } finally {
                    copying.set(false);
                }
            });
        }
    }

    private void copyFrom(NodeId node, Map<String, Edition> theirs) {
        member.files.catchUp(peers.at(node, COPYING, () -> others().contains(node)), theirs);
    }

    @Override
    public Map<String, Edition> greet(Report report) {
        Term term = member.term();
        if (member.roster.heard(report)) {
            term.strays.lookAgain();
            member.records.resend();
        }
        // After a restart of all nodes, the first to come up may be one that had missed a change.
        catchUpSoon(NodeId.nodeId(report.node().id()), report.editions());
        return editions();
    }

    @Override
    public Map<String, Edition> editions() {
        return member.files.editions();
    }

    @Override
    public void copy(String name, OutputStream out) throws IOException {
        member.files.copy(name, out);
    }

    @Override
    public List<String> intentKeys() {
        return IntentInstaller.known(member.onos.intents, member.appId).stream().map(intent -> intent.key().toString())
                .collect(toList());
    }

    @Override
    public void catchUp(String id) {
        NodeId node = NodeId.nodeId(id);
        copyFrom(node, peers.at(node, PATIENCE, () -> others().contains(node)).editions());
    }
}
