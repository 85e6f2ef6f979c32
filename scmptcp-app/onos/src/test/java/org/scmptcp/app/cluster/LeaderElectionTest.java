package org.scmptcp.app.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.mock;
import static org.scmptcp.app.testing.FakeCluster.await;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.onosproject.cluster.ClusterMetadata;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.testing.FakeCluster;
import org.slf4j.Logger;

@Timeout(60)
class LeaderElectionTest {
    private final FakeCluster cluster = new FakeCluster(2);
    private final Lifetime lifetime = new Lifetime(new FaultLog(mock(Logger.class)));
    private final AtomicInteger renewals = new AtomicInteger();

    private LeaderElection start(int index, Runnable onRenewal) {
        LeaderElection election =
                new LeaderElection(cluster.cluster(index), mock(ClusterMetadata.class), cluster.leadership(index));
        election.start(lifetime, onRenewal);
        return election;
    }

    @AfterEach
    void stop() {
        lifetime.stop();
        assertEquals(List.of(), cluster.candidates());
    }

    @Test
    void anErrorDoesNotEndTheRenewals() {
        start(0, () -> {
            renewals.incrementAndGet();
            throw new NoClassDefFoundError();
        });
        await(() -> renewals.get() > 1);
    }

    @Test
    void aLeaderWhoseSessionEndedUnseenLosesItsLeaseAndRunsAgain() {
        LeaderLease lease = start(0, () -> { }).lease().orElseThrow();
        LeaderElection second = start(1, () -> { });
        cluster.expire(cluster.ids.get(0));
        await(() -> lease.isRevoked() && second.lease().isPresent());
        assertEquals(Lists.reverse(cluster.ids), cluster.candidates());
    }

    @Test
    void aLeaderThatResignsLetsAnotherLead() {
        LeaderElection first = start(0, () -> { });
        LeaderElection second = start(1, () -> { });
        first.lease().orElseThrow().revoke();
        await(() -> second.lease().isPresent() && first.otherLeader().isPresent());
    }
}
