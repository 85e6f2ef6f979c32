package org.scmptcp.engine.balance;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Version;

class LbaTest {
    private final Fabric fabric = new Fabric(Graphs.lattice(4, 4));

    @BeforeEach
    void choosePolicy() {
        fabric.set(Settings.POLICY, "lba-adjust");
    }
    private int hosts;

    private Nic host(int switchName, double accessBps) {
        return fabric.host(switchName, "10.0.0." + ++hosts, accessBps);
    }

    private Talk.Leg connect(int from, int to, double accessBps, int maxSubflows) {
        return leg(from, to, accessBps, maxSubflows).open();
    }

    private Talk.Leg leg(int from, int to, double accessBps, int maxSubflows) {
        return new Talk(fabric, Version.V1, maxSubflows, hosts).first(host(from, accessBps), host(to, accessBps));
    }

    @Test
    void burstBetweenTwoPollsFillsOnePathAndThenTheOthers() {
        List<Talk.Leg> legs = IntStream.range(0, 15).mapToObj(i -> leg(6, 7, 5e6, 0).shake()).collect(toList());
        fabric.time.run(Fabric.STEER_MS);
        List<List<String>> paths = legs.stream().map(Talk.Leg::path).collect(toList());

        assertTrue(fabric.time.nowMs() < Fabric.POLL_MS);
        assertEquals(Collections.nCopies(5, List.of("6", "7")), paths.subList(0, 5));
        assertEquals(5, Collections.frequency(paths, List.of("6", "2", "3", "7")));
        assertEquals(5, Collections.frequency(paths, List.of("6", "10", "11", "7")));
    }

    @Test
    void downloadLoadsTheDirectionOppositeToItsSyn() {
        connect(6, 7, 100e6, 0).stream(Direction.REVERSE, () -> Fabric.LINK_BPS);
        Talk uploader = new Talk(fabric, Version.V1, 0, 99);
        uploader.first(host(5, 5e6), host(9, 5e6)).open().stream(Direction.FORWARD, () -> 1e6);
        fabric.time.run(6000);

        assertEquals(List.of("6", "7"), uploader.join(host(6, 20e6), host(7, 20e6)).open().path());
        assertNotEquals(List.of("7", "6"), uploader.join(host(7, 20e6), host(6, 20e6)).open().path());
    }

    @Test
    void flowsThatWentQuietNoLongerCount() {
        IntStream.range(0, 5).forEach(i -> connect(6, 7, 5e6, 0));
        fabric.time.run(4000);

        assertEquals(List.of("6", "7"), connect(6, 7, 20e6, 0).path());
    }

    @Test
    void fullAccessLinkGetsNoMoreSubflowsAndLosesNone() {
        Talk talk = new Talk(fabric, Version.V1, 5, 1);
        Nic server = host(8, 5e6);

        assertEquals(Optional.empty(), talk.first(host(6, 5e6), server).open().control);
        assertEquals(Optional.empty(), talk.join(host(6, 5e6), server).open().control);
    }

    @ParameterizedTest
    @CsvSource({"100e6,1,0", "100e6,2,1", "100e6,3,2", "100e6,255,2", "40e6,5,1"})
    void asksForWhatThePathsTheAccessLinkAndTheHostAllow(double accessBps, int maxSubflows, int extras) {
        assertEquals(extras, connect(6, 7, accessBps, maxSubflows).control.map(PathControl::count).orElse(0));
    }

    @Test
    void takesNoDetourLongerThanTheSetting() {
        fabric.set(Settings.EXTRA_HOPS, 4);
        assertEquals(Optional.of(PathControl.open(1, 2)), connect(6, 7, 200e6, 3).control);
        fabric.set(Settings.EXTRA_HOPS, 1);
        assertEquals(Optional.empty(), connect(14, 15, 200e6, 3).control);
    }

    @Test
    void avoidsTrafficThatItDidNotRoute() {
        fabric.load(Graphs.link(6, 7), 24e6);
        fabric.time.run(3000);

        assertNotEquals(List.of("6", "7"), connect(6, 7, 5e6, 0).path());
    }
}
