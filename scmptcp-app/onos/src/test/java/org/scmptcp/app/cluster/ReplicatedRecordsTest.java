package org.scmptcp.app.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.app.testing.FakeCluster.await;

import com.google.common.collect.Maps;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.store.RecordFile;
import org.scmptcp.app.store.Records;
import org.scmptcp.app.testing.FakeCluster;

@Timeout(60)
class ReplicatedRecordsTest {
    private final FakeCluster cluster = new FakeCluster(3);
    private final FaultLog faults = new FaultLog();
    private final List<RecordFile> files = new ArrayList<>();
    private final List<ReplicatedRecords> nodes = new ArrayList<>();

    @BeforeEach
    void start(@TempDir Path folder) {
        for (int i = 0; i < 3; i++) {
            files.add(new RecordFile(folder.resolve("records" + i), new FaultLog()));
            nodes.add(new ReplicatedRecords(files.get(i), cluster.storage(i), cluster.cluster(i), faults));
        }
        nodes.subList(0, 2).forEach(ReplicatedRecords::connect);
    }

    @AfterEach
    void stop() {
        nodes.forEach(ReplicatedRecords::stop);
        files.forEach(RecordFile::close);
        assertEquals(0, faults.count());
    }

    private Records lead(int node, long term) {
        LeaderLease lease = new LeaderLease(term, 0, LeaderLease.FOR_EVER);
        nodes.get(node).lead(lease);
        return nodes.get(node).of(lease);
    }

    private void awaitHeld(int node, Map<String, Integer> expected) {
        await(() -> Maps.transformValues(files.get(node).all(), value -> (int) value[0]).equals(expected));
    }

    @Test
    void followersEndWithTheLeadersRecordsAndFewTombstones() {
        Records records = lead(0, 1);
        Map<String, Integer> expected = new HashMap<>();
        Random random = new Random(8);
        for (int i = 0; i < 4 * ReplicatedRecords.MAX_TOMBSTONES; i++) {
            records.put("c" + i, new byte[] {1});
            records.remove("c" + i);
            String key = "k" + random.nextInt(100);
            if (expected.compute(key, (name, old) -> random.nextBoolean() ? null : random.nextInt(100)) == null) {
                records.remove(key);
            } else {
                records.put(key, new byte[] {expected.get(key).byteValue()});
            }
            if (i % 500 == 0) {
                nodes.get(0).send();
            }
        }
        awaitHeld(1, expected);
        await(() -> nodes.get(1).entries() < 2 * ReplicatedRecords.MAX_TOMBSTONES);

        // One that joins late drops what it had from an earlier life.
        files.get(2).put("stale", new byte[] {1});
        nodes.get(2).connect();
        awaitHeld(2, expected);
    }

    @Test
    void aNodeThatMissedChangesIsPutRightByAResend() {
        Records records = lead(0, 1);
        records.put("gone", new byte[] {1});
        awaitHeld(1, Map.of("gone", 1));
        nodes.get(2).connect();
        cluster.messages.cutOff.add(cluster.ids.get(1));
        records.remove("gone");
        records.put("new", new byte[] {2});
        awaitHeld(2, Map.of("new", 2));

        cluster.messages.cutOff.clear();
        nodes.get(0).resend();
        awaitHeld(1, Map.of("new", 2));
    }

    @Test
    void aDeposedLeadersLateWritesChangeNothing() {
        nodes.get(2).connect();
        Records deposed = lead(0, 1);
        deposed.put("a", new byte[] {1});
        deposed.put("b", new byte[] {1});
        awaitHeld(1, Map.of("a", 1, "b", 1));
        Records successor = lead(1, 2);
        successor.put("a", new byte[] {2});
        awaitHeld(2, Map.of("a", 2, "b", 1));

        deposed.put("a", new byte[] {3});
        deposed.remove("b");
        deposed.put("c", new byte[] {3});
        nodes.get(0).send();
        successor.put("d", new byte[] {2});
        awaitHeld(2, Map.of("a", 2, "b", 1, "d", 2));
        assertTrue(successor.all().containsKey("b") && !successor.all().containsKey("c"));
    }

    @Test
    void aSuccessorWinsThoughOnosCountsItsTermsAnew() {
        nodes.get(2).connect();
        lead(0, 7).put("a", new byte[] {1});
        await(() -> nodes.get(1).entries() == 2);
        awaitHeld(1, Map.of("a", 1));
        awaitHeld(2, Map.of("a", 1));
        lead(1, 1).put("a", new byte[] {2});
        awaitHeld(2, Map.of("a", 2));
    }

    @Test
    void aRevokedLeaseWritesNothing() {
        nodes.get(0).of(LeaderLease.revoked()).put("a", new byte[] {1});
        assertEquals(Map.of(), files.get(0).all());
    }
}
