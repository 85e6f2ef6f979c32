package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.fake.Bulk;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Version;

class AdjusterTest {
    private Fabric fabric = new Fabric(Graphs.lattice(3, 3), 1);
    private Bulk bulk = new Bulk(fabric);

    private long actions() {
        return fabric.counted(Counter.MOVED) + fabric.counted(Counter.TOLD_TO_OPEN)
                + fabric.counted(Counter.TOLD_TO_CLOSE);
    }

    @ParameterizedTest
    @CsvSource({"lba-adjust,true", "lba,false", "shortest,false"})
    void longerOfTwoSubflowsOnABottleneckIsRerouted(String policy, boolean adjusts) {
        fabric.set(Settings.POLICY, policy);
        Bulk.Upload upload = bulk.start(4, 6, 100e6, 0);
        upload.join();
        bulk.run(100);
        upload.force(0, "4-1-2-5-6");
        upload.force(1, "4-5-6");
        bulk.run(15_000);

        assertEquals("4-5-6", upload.paths().get(1));
        assertEquals((adjusts ? 2 : 1) * Fabric.LINK_BPS, upload.bps(), 1);
    }

    @Test
    void subflowWithNowhereToGoIsClosedAndANewPathGetsANewOne() {
        Bulk.Upload upload = bulk.start(1, 2, 100e6, 3);
        assertEquals(List.of("1-2", "1-4-5-2"), upload.paths());
        bulk.run(1000);
        fabric.cut(Graphs.link(1, 4));
        bulk.run(15_000);
        assertEquals(List.of("1-2"), upload.paths());

        fabric.heal(Graphs.link(1, 4));
        bulk.run(15_000);
        assertEquals(List.of("1-2", "1-4-5-2"), upload.paths());
        assertEquals(List.of(2L, 0L), List.of(actions(), fabric.counted(Counter.COMMAND_UNDELIVERED)));
    }

    @ParameterizedTest
    @CsvSource({"true,1", "false,0"})
    void slowSubflowGetsCompanyOnlyIfABottleneckHasJustLetItGo(boolean wasCongested, int opened) {
        fabric = new Fabric(Graphs.lattice(1, 2), 1);
        new Talk(fabric, Version.V1, 2, 1).first(fabric.host(1, "10.0.0.1", 20e6), fabric.host(2, "10.0.0.2", 20e6))
                .open().stream(Direction.FORWARD, () -> 2e6);
        new Talk(fabric, Version.V1, 0, 2).first(fabric.host(1, "10.0.0.3", 99e6), fabric.host(2, "10.0.0.4", 99e6))
                .open().stream(Direction.FORWARD, () -> wasCongested && fabric.time.nowMs() < 10_000 ? 23e6 : 0);
        fabric.time.run(10_000);
        assertEquals(0, actions());

        fabric.time.run(20_000);
        assertEquals(opened, fabric.counted(Counter.TOLD_TO_OPEN));
    }

    @Test
    void fullAccessLinkIsNoReasonToAct() {
        Bulk.Upload upload = bulk.start(1, 3, 5e6, 5);
        upload.join();
        bulk.run(30_000);

        assertEquals(2, upload.legs.size());
        assertEquals(0, actions());
    }

    @Test
    void moveWithoutAGainIsNotMade() {
        fabric.set(Settings.POLICY, "shortest");
        fabric.load(Graphs.link(1, 4), Fabric.LINK_BPS);
        Bulk.Upload upload = bulk.start(1, 2, 100e6, 0);
        upload.join();
        fabric.set(Settings.POLICY, "lba-adjust");
        bulk.run(20_000);

        assertEquals(List.of("1-2", "1-2"), upload.paths());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void actionsStopOnceTheLoadIsSteady(int seed) {
        Random random = new Random(seed);
        fabric = new Fabric(Graphs.lattice(4, 4), 1);
        bulk = new Bulk(fabric);
        fabric.set(Settings.POLICY, "shortest");
        List<Bulk.Upload> uploads = IntStream.range(0, 16).mapToObj(
                i -> bulk.start(1 + random.nextInt(8), 9 + random.nextInt(8), 40e6, 4)).collect(toList());
        uploads.stream().filter(upload -> random.nextBoolean()).forEach(Bulk.Upload::join);
        fabric.set(Settings.POLICY, "lba-adjust");
        bulk.run(10_000);
        uploads.subList(0, 6).forEach(Bulk.Upload::stop);
        bulk.run(70_000);
        long settled = actions();
        bulk.run(100_000);

        assertTrue(settled > 5);
        assertEquals(settled, actions());
    }
}
