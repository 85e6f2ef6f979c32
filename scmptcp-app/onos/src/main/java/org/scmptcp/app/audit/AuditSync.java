package org.scmptcp.app.audit;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.onosproject.cluster.NodeId;
import org.scmptcp.app.cluster.Rpc;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Worker;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the nodes' trails alike. A new line is sent to the others at once, and each node also compares its trail with
 * theirs, so one that was away or cut off catches up. The leader's files and records would not do: there the latest
 * copy replaces the others, and with it would go what only they had seen.
 */
public final class AuditSync {
    private static final long COMPARE_MS = 2000;
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    /** An action's answer waits no longer than this for a node that may be dead. */
    private static final long CONFIRM_MS = 1000;
    private static final int THREADS = 4;
    private static final int MAX_WAITING = 256;

    /** What the nodes ask of each other. */
    public interface AuditPeer {
        void take(String line);

        /** The whole trail, or nothing if it has this digest. */
        List<String> linesUnless(long digest);
    }

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final AuditTrail trail;
    private final Rpc<AuditPeer> peers;
    private final Supplier<List<NodeId>> others;
    private Worker threads;

    /** @param others gives the other nodes that run the application */
    public AuditSync(AuditTrail trail, Rpc<AuditPeer> peers, Supplier<List<NodeId>> others) {
        this.trail = trail;
        this.peers = peers;
        this.others = others;
    }

    public void start(Lifetime lifetime) {
        threads = lifetime.worker("audit", THREADS);
        threads.every(COMPARE_MS, this::compare);
        peers.serve(lifetime, () -> new AuditPeer() {
            @Override
            public void take(String line) {
                merge(List.of(line));
            }

            @Override
            public List<String> linesUnless(long digest) {
                return digest == trail.digest() ? List.of() : Lists.transform(trail.lines(), line -> line.text);
            }
        });
    }

    /** An order returns once the others have its line too, so that it is remembered if this node dies next. */
    void spread(AuditLine line) {
        List<NodeId> nodes = threads.getQueue().size() < MAX_WAITING ? others.get() : List.of();
        CountDownLatch sent = new CountDownLatch(nodes.size());
        nodes.forEach(node -> threads.execute(() -> {
            call(node, peer -> peer.take(line.text));
            sent.countDown();
        }));
        if (line.entry.frontEnd().isPresent()) {
            Uninterruptibles.awaitUninterruptibly(sent, CONFIRM_MS, TimeUnit.MILLISECONDS);
        }
    }

    private void compare() {
        merge(List.of());
        others.get().forEach(node -> call(node, peer -> merge(peer.linesUnless(trail.digest()))));
    }

    private void merge(List<String> texts) {
        trail.merge(texts.stream().map(AuditLine::parse).flatMap(Optional::stream).collect(toList()));
    }

    private void call(NodeId node, Consumer<AuditPeer> request) {
        try {
            request.accept(peers.at(node, PATIENCE, () -> others.get().contains(node)));
        } catch (IllegalStateException e) {
            // A later comparison makes up for it.
            log.debug("{} did not answer", node, e);
        }
    }
}
