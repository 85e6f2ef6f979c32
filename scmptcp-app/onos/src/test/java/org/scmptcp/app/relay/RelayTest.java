package org.scmptcp.app.relay;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockingDetails;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;
import static org.scmptcp.app.testing.FakeCluster.await;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.onosproject.cluster.NodeId;
import org.onosproject.core.DefaultApplicationId;
import org.onosproject.mastership.MastershipService;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.packet.OutboundPacket;
import org.onosproject.net.packet.PacketService;
import org.scmptcp.api.NodeInfo;
import org.scmptcp.app.cluster.LeaderElection;
import org.scmptcp.app.cluster.PeerSync;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.testing.FakeMessages;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.decision.Packet;

@Timeout(60)
class RelayTest {
    private static final NodeId LEADER = new NodeId("leader");
    private static final NodeId FOLLOWER = new NodeId("follower");

    private final FakeMessages messages = new FakeMessages();
    private final Lifetime lifetime = Rig.lifetime();
    private final Uplink uplink = mock(Uplink.class);
    private final PacketService followersSwitches = mock(PacketService.class);
    private final PeerSync followersPeers = mock(PeerSync.class);
    private final Relay leader = start(LEADER, mock(PacketService.class), mock(PeerSync.class), Optional.of(uplink));
    private final Relay follower = start(FOLLOWER, followersSwitches, followersPeers, Optional.empty());

    private Relay start(NodeId self, PacketService packets, PeerSync peers, Optional<Uplink> own) {
        LeaderElection election = mock(LeaderElection.class);
        when(election.self()).thenReturn(self);
        when(election.isClustered()).thenReturn(true);
        when(election.isCandidate(any())).thenReturn(true);
        MastershipService mastership = mock(MastershipService.class, call -> FOLLOWER);
        Relay relay = new Relay(packets, mastership, messages.of(self), election, peers, () -> own, new FaultLog());
        relay.start(lifetime, mock(FlowRuleService.class), new DefaultApplicationId(1, "app"));
        return relay;
    }

    @AfterEach
    void stop() {
        lifetime.stop();
    }

    @Test
    void packetsAreCountedByWhatBecameOfThem() {
        follower.packet(Packet.copy(Rig.LINK.src(), new byte[1]));
        follower.packet(Packet.of(Packet.Kind.HELD, Rig.LINK.src(), new byte[1]));
        await(() -> follower.info().equals(NodeInfo.of(FOLLOWER.id(), NodeInfo.Role.FOLLOWER, 0, 1, 1)));

        when(followersPeers.leader()).thenReturn(Optional.of(LEADER));
        follower.packet(Packet.copy(Rig.LINK.src(), new byte[1]));
        await(() -> follower.info().equals(NodeInfo.of(FOLLOWER.id(), NodeInfo.Role.FOLLOWER, 1, 1, 1)));
        verify(uplink).packets(any());
    }

    @Test
    void filtersThatWereLostAreReportedAgain() {
        when(followersPeers.leader()).thenReturn(Optional.of(LEADER));
        doThrow(new IllegalStateException()).doNothing().when(uplink).filters(any());
        await(() -> {
            follower.repeatFilters(() -> Map.of("of:1", List.of()));
            return mockingDetails(uplink).getInvocations().size() > 1;
        });
        verify(followersPeers).lost(eq(LEADER), any());
    }

    @Test
    void theLeadersFramesLeaveByTheMasterInTheirOrder() {
        List<Byte> emitted = new CopyOnWriteArrayList<>();
        doAnswer(call -> emitted.add(call.<OutboundPacket>getArgument(0).data().get(0)))
                .when(followersSwitches).emit(any());
        List<Byte> sent = IntStream.range(0, 100).mapToObj(number -> (byte) number).collect(toList());
        sent.forEach(number -> leader.send(Rig.LINK.src(), new byte[] {number}));
        await(() -> emitted.size() == sent.size());
        assertEquals(sent, emitted);
    }
}
