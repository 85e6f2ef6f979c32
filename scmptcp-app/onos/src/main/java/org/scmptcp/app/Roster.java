package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.scmptcp.api.NodeInfo;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;

/** How the nodes stand. Every node notes who is in the cluster, so that a new leader knows who is missing. */
final class Roster {
    static final long SILENCE_MS = 3000;
    /** ONOS does not tell a node that is down from one that was taken away. */
    static final long FORGET_MS = 3_600_000;

    private final Supplier<NodeInfo> self;
    private final LongSupplier clockMs;
    private final Map<String, Entry> others = new TreeMap<>();

    Roster(Supplier<NodeInfo> self, LongSupplier clockMs) {
        this.self = self;
        this.clockMs = clockMs;
    }

    /** Takes the other nodes that ONOS sees now. */
    synchronized void noticed(Collection<String> ids) {
        ids.forEach(this::entry);
        others.values().removeIf(entry -> clockMs.getAsLong() - entry.noticedAtMs > FORGET_MS);
    }

    /** Returns whether the node had been absent. */
    synchronized boolean heard(Peer.Report report) {
        Entry entry = entry(report.node().id());
        boolean wasAbsent = !isPresent(entry);
        entry.node = report.node();
        entry.problems = report.problems();
        entry.heardAtMs = clockMs.getAsLong();
        return wasAbsent;
    }

    synchronized boolean follows(String id) {
        return others.containsKey(id) && isPresent(others.get(id));
    }

    /** As the leader would list them, by id. */
    synchronized List<NodeInfo> nodes() {
        return Stream.concat(Stream.of(self.get().as(NodeInfo.Role.LEADER)), others.values().stream()
                .map(entry -> entry.node.as(isPresent(entry) ? NodeInfo.Role.FOLLOWER : NodeInfo.Role.ABSENT)))
                .sorted(Comparator.comparing(NodeInfo::id)).collect(toList());
    }

    synchronized List<Warning> warnings() {
        List<Warning> warnings = new ArrayList<>();
        others.forEach((id, entry) -> {
            if (isPresent(entry)) {
                entry.problems.forEach(each ->
                        warnings.add(Warning.of(each.kind(), "On node " + id + ": " + each.problem(), each.advice())));
            } else {
                warnings.add(WarningKind.CLUSTER.warning("Node " + id + " is not in touch with the leader."));
            }
        });
        return warnings;
    }

    private Entry entry(String id) {
        Entry entry = others.computeIfAbsent(id, Entry::new);
        entry.noticedAtMs = clockMs.getAsLong();
        return entry;
    }

    private boolean isPresent(Entry entry) {
        return entry.heardAtMs > clockMs.getAsLong() - SILENCE_MS;
    }

    private static final class Entry {
        NodeInfo node;
        List<Warning> problems = List.of();
        long noticedAtMs;
        long heardAtMs = Long.MIN_VALUE;

        Entry(String id) {
            node = NodeInfo.of(id, NodeInfo.Role.ABSENT, 0, 0, 0);
        }
    }
}
