package org.scmptcp.app.cluster;

import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.onosproject.cluster.NodeId;
import org.scmptcp.api.NodeInfo;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.testing.FakeMessages;
import org.scmptcp.app.testing.Rig;

class PeerSyncTest {
    @Test
    void aCopyThatFailedIsNotTriedAgainAtEveryGreeting() {
        ReplicatedFiles files = mock(ReplicatedFiles.class);
        when(files.isBehind(any())).thenReturn(true);
        when(files.problem()).thenReturn(Optional.of(WarningKind.COPY_FAILED.warning("The disk is full.")));
        NodeInfo follower = NodeInfo.of("n1", NodeInfo.Role.FOLLOWER, 0, 0, 0);
        PeerSync leader = new PeerSync(mock(LeaderElection.class), new Membership(() -> follower), files,
                mock(ReplicatedRecords.class),
                new Rpc<>(Peer.class, true, new FakeMessages().of(new NodeId("n0")), new FaultLog()), () -> { },
                List::of, List::of);
        Lifetime lifetime = Rig.lifetime();
        leader.start(lifetime);

        leader.greet(follower, List.of(), Map.of());
        verify(files, timeout(60_000)).catchUp(any(), any());
        leader.greet(follower, List.of(), Map.of());
        lifetime.stop();
        verify(files).catchUp(any(), any());
    }
}
