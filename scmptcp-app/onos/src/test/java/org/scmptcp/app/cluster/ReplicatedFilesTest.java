package org.scmptcp.app.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicatedFilesTest {
    private static final String NAME = "orders";

    @TempDir
    Path folder;

    private Path path(String node) {
        return folder.resolve(node).resolve(NAME);
    }

    private ReplicatedFiles at(String node) {
        return new ReplicatedFiles(List.of(path(node)), () -> { });
    }

    private void write(String node, long termBeganAtMs, boolean byOperator, String text) throws IOException {
        at(node).change(new LeaderLease(1, termBeganAtMs, LeaderLease.FOR_EVER), true, path(node), byOperator,
                () -> Files.writeString(path(node), text));
    }

    private String catchUp(String node, String other) throws IOException {
        Peer peer = mock(Peer.class);
        doAnswer(call -> {
            at(other).copy(NAME, call.getArgument(1));
            return null;
        }).when(peer).copy(any(), any());
        at(node).catchUp(peer, at(other).editions());
        return Files.readString(path(node));
    }

    @Test
    void aChangeThatNobodyOrderedDoesNotOutrankALaterOrder() throws IOException {
        write("stale", 1000, true, "first order");
        write("other", 2000, true, "second order");
        write("stale", 3000, false, "first order, expired");
        assertEquals("second order", catchUp("other", "stale"));
        assertEquals("second order", catchUp("stale", "other"));
    }

    @Test
    void aCopyThatWasCutShortIsFetchedAgain() throws IOException {
        write("leader", 1000, true, "an order");
        catchUp("follower", "leader");
        Files.writeString(path("follower"), "an or");
        assertEquals("an order", catchUp("follower", "leader"));
    }
}
