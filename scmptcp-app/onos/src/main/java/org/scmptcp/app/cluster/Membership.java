package org.scmptcp.app.cluster;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.onosproject.cluster.NodeId;
import org.scmptcp.api.NodeInfo;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.runtime.Time;

/** How the nodes stand. Every node notes who is in the cluster, so that a new leader knows who is missing. */
public final class Membership {
    static final long SILENCE_MS = 3000;
    /** ONOS does not tell a node that is down from one that was taken away. */
    static final long FORGET_MS = 3_600_000;
    static final String PARTITION_ADVICE = "If this lasts, check the network between the nodes.";

    private final Supplier<NodeInfo> self;
    private final Map<String, Entry> others = new TreeMap<>();
    private int returns;
    private long returnedAtMs = Long.MIN_VALUE;

    public Membership(Supplier<NodeInfo> self) {
        this.self = self;
    }

    NodeInfo self() {
        return self.get();
    }

    /** Takes the other nodes that ONOS sees now, and which nodes its store knows to run the application. */
    synchronized void noticed(Collection<NodeId> ids, Predicate<NodeId> isCandidate) {
        ids.forEach(id -> entry(id.id()));
        others.forEach((id, entry) -> entry.candidate = isCandidate.test(NodeId.nodeId(id)));
        others.values().removeIf(entry -> Time.nowMs() - entry.noticedAtMs > FORGET_MS);
    }

    /** Returns whether the node had been absent. */
    synchronized boolean heard(NodeInfo node, List<Warning> problems) {
        Entry entry = entry(node.id());
        boolean wasAbsent = !isPresent(entry);
        if (wasAbsent && entry.heardAtMs != Long.MIN_VALUE) {
            returnedAtMs = Time.nowMs();
        }
        entry.node = node;
        entry.problems = problems;
        entry.heardAtMs = Time.nowMs();
        returns += wasAbsent ? 1 : 0;
        return wasAbsent;
    }

    /** How often an absent node has been heard. */
    public synchronized int returns() {
        return returns;
    }

    /** Tells whether a node is absent, or one that had been lost has come back within so long. */
    public synchronized boolean missedAnyWithin(long ms) {
        return returnedAtMs > Time.nowMs() - ms || !others.values().stream().allMatch(this::isPresent);
    }

    synchronized boolean follows(NodeId node) {
        return others.containsKey(node.id()) && isPresent(others.get(node.id()));
    }

    /** As the leader would list them, by id. */
    public synchronized List<NodeInfo> nodes() {
        return Stream.concat(Stream.of(self.get().as(NodeInfo.Role.LEADER)), others.values().stream()
                .map(entry -> entry.node.as(isPresent(entry) ? NodeInfo.Role.FOLLOWER : NodeInfo.Role.ABSENT)))
                .sorted(Comparator.comparing(NodeInfo::id)).collect(toList());
    }

    public synchronized List<Warning> warnings() {
        List<Warning> warnings = new ArrayList<>();
        others.forEach((id, entry) -> {
            if (isPresent(entry)) {
                entry.problems.forEach(each ->
                        warnings.add(Warning.of(each.kind(), "On node " + id + ": " + each.problem(), each.advice())));
            } else if (entry.candidate) {
                warnings.add(WarningKind.CLUSTER.warning("Node " + id + " reaches ONOS's store but not the leader, so "
                        + "the switches that it masters may get no rules.", PARTITION_ADVICE));
            } else {
                warnings.add(WarningKind.CLUSTER.warning("Node " + id + " is not in touch with the leader."));
            }
        });
        return warnings;
    }

    private Entry entry(String id) {
        Entry entry = others.computeIfAbsent(id, Entry::new);
        entry.noticedAtMs = Time.nowMs();
        return entry;
    }

    private boolean isPresent(Entry entry) {
        return entry.heardAtMs > Time.nowMs() - SILENCE_MS;
    }

    private static final class Entry {
        NodeInfo node;
        List<Warning> problems = List.of();
        boolean candidate;
        long noticedAtMs;
        long heardAtMs = Long.MIN_VALUE;

        Entry(String id) {
            node = NodeInfo.of(id, NodeInfo.Role.ABSENT, 0, 0, 0);
        }
    }
}
