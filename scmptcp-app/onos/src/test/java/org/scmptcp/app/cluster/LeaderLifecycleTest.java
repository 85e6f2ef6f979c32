package org.scmptcp.app.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.scmptcp.app.cluster.LeaderLifecycle.Ending;
import org.scmptcp.app.runtime.FaultLog;

class LeaderLifecycleTest {
    private final LeaderLease lease = new LeaderLease(1, 0, LeaderLease.FOR_EVER);
    private final LeaderLifecycle.Leader leader = mock(LeaderLifecycle.Leader.class);
    private Runnable preparation = () -> { };
    private final LeaderLifecycle<LeaderLifecycle.Leader> lifecycle = new LeaderLifecycle<>(
            () -> Optional.of(lease).filter(held -> !held.isRevoked()), held -> preparation.run(), held -> leader,
            new FaultLog());

    @BeforeEach
    void giveTheLease() {
        when(leader.lease()).thenReturn(lease);
    }

    @Test
    void aLeaderThatFailsToStartIsStoppedAndResigns() {
        doThrow(new LinkageError()).when(leader).start();
        assertThrows(LinkageError.class, lifecycle::followElection);
        verify(leader).stop(Ending.HAND_OVER);
        assertTrue(lease.isRevoked());
    }

    @Test
    void beingDeposedWhileStartingIsNoFault() {
        doAnswer(call -> {
            lease.revoke();
            throw new IllegalStateException();
        }).when(leader).start();
        lifecycle.followElection();
        verify(leader).stop(Ending.HAND_OVER);
    }

    @Test
    void onlyAFileThatArrivesAfterThePreparationEndsTheTerm() {
        preparation = lifecycle::resign;
        lifecycle.followElection();
        assertEquals(Optional.of(leader), lifecycle.current());
        lifecycle.resign();
        assertEquals(Optional.empty(), lifecycle.current());
    }

    @Test
    void aDeposedLeaderWithdrawsNoRules() {
        lifecycle.followElection();
        lease.revoke();
        assertFalse(lifecycle.stop(Ending.WITHDRAW));
        verify(leader).stop(Ending.HAND_OVER);
    }
}
