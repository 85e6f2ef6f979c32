package org.scmptcp.app.whatif;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.onlab.packet.IpAddress;
import org.scmptcp.api.HostInfo;
import org.scmptcp.api.Prediction;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.api.TransferPrediction;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.plan.Outlook;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.whatif.Outcome;
import org.scmptcp.engine.whatif.Snapshot;
import org.scmptcp.engine.whatif.SubflowState;
import org.scmptcp.engine.whatif.TransferState;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** Three links of 10 Mbit/s join two switches. The first has two host ports, and the second has one. */
class WritersTest {
    private static final Port NEAR = Port.of("of:1", 8);
    private static final Port NEXT = Port.of("of:1", 9);
    private static final Port FAR = Port.of("of:2", 9);

    private final List<TransferState> transfers = new ArrayList<>();
    private TrafficClass trafficClass = TrafficClass.DEFAULT;
    private final Topology.Builder topology = new Topology.Builder();

    @BeforeEach
    void build() {
        List.of(link(1), link(2), link(3)).forEach(link -> topology.addLink(link, 5).addLink(link.reversed(), 5)
                .setCapacity(link.src(), 10e6).setCapacity(link.dst(), 10e6));
        Map.of(NEAR, 100e6, NEXT, 20e6, FAR, 50e6)
                .forEach((port, bps) -> topology.addHostPort(port).setCapacity(port, bps));
    }

    private static Link link(int number) {
        return Link.of(Port.of("of:1", number), Port.of("of:2", number));
    }

    private void add(Port from, Direction way, double bps, double limitBps, boolean agent) {
        transfers.add(TransferState.of(Optional.of("c" + transfers.size()), trafficClass, agent ? 4 : 0,
                List.of(SubflowState.of(Rig.ends(1, transfers.size()), Route.of(from, List.of(link(1)), FAR),
                        Map.of(way, bps), limitBps, agent, false))));
    }

    private void addUdp() {
        Tuple tuple = Tuple.of(Tuple.UDP, Frame.UNTAGGED, Address.parse("10.1.0.3"), 7, Address.parse("10.2.0.1"), 7);
        transfers.add(TransferState.of(Optional.empty(), TrafficClass.DEFAULT, 0,
                List.of(SubflowState.of(Ends.of(tuple, 3, 2), Route.of(NEXT, List.of(link(1)), FAR),
                        Map.of(Direction.FORWARD, 1e6), 1e6, false, false))));
    }

    private Snapshot snapshot() {
        return new Snapshot(Settings.DEFAULTS, topology.build(), List.of(Drain.ofLink(link(3), 0)), Outlook.NONE,
                transfers, Map.of(), Map.of(link(2), 4e6));
    }

    private static HostInfo host(int mac, String name, String address, Port at) {
        return HostInfo.of(Translation.host(HostKey.of(mac, Frame.UNTAGGED)), Optional.ofNullable(name),
                List.of(IpAddress.valueOf(address)), Translation.point(at));
    }

    private static void assertJson(String expected, JsonNode json) {
        assertEquals(expected, json.toString().replace("\"", ""));
    }

    /** The simulator's tests play the same file. */
    @Test
    void scenarioJoinsParallelLinksAndKeepsASharedPortShared() throws IOException {
        add(NEAR, Direction.FORWARD, 9e6, Double.POSITIVE_INFINITY, true);
        trafficClass = TrafficClass.builder("gold").weight(3).build();
        add(NEXT, Direction.REVERSE, 2e6, 2e6, false);
        addUdp();
        assertEquals(new ObjectMapper().readTree(getClass().getResource("/exported-scenario.json")),
                ScenarioWriter.write(snapshot(), Map.of("of:1", "west", "of:2", "east")));
    }

    @Test
    void scenarioKeepsEachDirectionsCapacity() {
        topology.setCapacity(link(1).dst(), 1e6).setUpCapacity(NEAR, 3e6).setUpCapacity(FAR, 5e6);
        add(NEAR, Direction.FORWARD, 1e6, 1e6, true);
        add(NEXT, Direction.REVERSE, 1e6, 1e6, true);
        JsonNode json = ScenarioWriter.write(snapshot(), Map.of());
        assertJson("[{a:of:1,b:of:2,mbps:20.0,delayMs:5.0,backMbps:11.0},"
                + "{a:of:2,b:of:2/9,mbps:50.0,delayMs:0,backMbps:5.0}]", json.at("/topology/links"));
        assertEquals(List.of("3.0", "5.0"), json.get("connections").findValuesAsText("accessMbps"));
    }

    @Test
    void predictionAfterAFailureKeepsASlowUplinkSlow() {
        topology.setUpCapacity(NEAR, 3e6);
        add(NEAR, Direction.FORWARD, 3e6, Double.POSITIVE_INFINITY, true);
        Snapshot snapshot = snapshot();
        Outcome outcome =
                new Outcome(snapshot, List.of(), List.of(Drain.ofLink(link(1), 0)), snapshot.settings, () -> false);
        assertEquals(3e6, new PredictionWriter(outcome, List.of()).write("utility", List.of()).transfers().get(0)
                .predictedBps(), 1e4);
    }

    @Test
    void scenarioWithoutAConnectionIsRefused() {
        addUdp();
        Rig.assertRefused(ScmptcpException.Kind.CONFLICT, "connections",
                () -> ScenarioWriter.write(snapshot(), Map.of()));
    }

    @Test
    void classIsMatchedByAPortOfItsOwn() {
        for (String name : List.of("gold", "silver", "gold")) {
            trafficClass = TrafficClass.builder(name).weight(name.length()).build();
            add(NEAR, Direction.FORWARD, 1e6, 1e6, true);
        }
        JsonNode json = ScenarioWriter.write(snapshot(), Map.of());
        assertJson("[{name:gold,ports:2001,weight:4.0,lowDelay:false},{name:silver,ports:2002,weight:6.0,"
                + "lowDelay:false}]", json.get("classes"));
        assertEquals(List.of("2001", "2002", "2001"), json.get("connections").findValuesAsText("port"));
    }

    @Test
    void nameThatAScenarioWouldRefuseOrConfuseGivesWayToTheId() {
        add(NEAR, Direction.FORWARD, 1e6, 1e6, true);
        for (String name : List.of("east", "of:2", "east/9", " west", "west\u001b[2J", "w".repeat(51))) {
            assertJson("of:1", ScenarioWriter.write(snapshot(), Map.of("of:1", name, "of:2", "east"))
                    .at("/topology/links/0/a"));
        }
        assertJson("Zürich <1>",
                ScenarioWriter.write(snapshot(), Map.of("of:1", "Zürich <1>")).at("/topology/links/0/a"));
    }

    @Test
    void predictionNamesWhoIsCutOffButNotByTheirRouter() {
        add(NEAR, Direction.FORWARD, 9e6, Double.POSITIVE_INFINITY, true);
        Snapshot snapshot = snapshot();
        Outcome outcome =
                new Outcome(snapshot, List.of(), List.of(Drain.ofSwitch("of:1", 0)), snapshot.settings, () -> false);
        Prediction prediction = new PredictionWriter(outcome, List.of(host(1, "alice", "10.1.0.1", NEAR),
                host(2, "router", "10.9.9.9", FAR), host(3, null, "10.1.0.3", NEXT))).write("utility", List.of());

        assertEquals("It would cut off alice and 10.1.0.3. Of 1 transfer, 1 would be cut off. The total would go from"
                + " 9.0 Mbit/s to about 0 kbit/s.", prediction.summary());
        TransferPrediction transfer = prediction.transfers().get(0);
        assertEquals(List.of("alice", "10.2.0.1"), List.of(transfer.client(), transfer.server()));

        List<HostInfo> twoInterfaces = List.of(host(1, "alice", "10.1.0.1", NEAR), host(2, "alice", "10.2.0.9", FAR));
        assertTrue(new PredictionWriter(outcome, twoInterfaces).write("utility", List.of()).summary()
                .startsWith("It would cut off an interface of alice."));
    }
}
