package org.scmptcp.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Key;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.PureAck;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Version;

class HostsTest {
    private final Stage stage = new Stage(2, 2, "shortest");

    /** Hands the client a segment that ends in a command. */
    private void deliver(PathControl control, int counter, Key serverKey) throws DefectException {
        Subflow carrier = stage.subflows().get(0);
        byte[] ack = stage.transfer().segments(Ends.of(carrier.tuple, 1, 2), carrier.pathId).ack();
        byte[] option = Command.of(control, Optional.empty(), false, counter)
                .encode(Version.V1, stage.transfer().clientKey, serverKey, false);
        byte[] frame = PureAck.after(Segment.parse(Frame.parse(ack)).orElseThrow(), option, 0);
        carrier.from.host.accept(Segment.parse(Frame.parse(frame)).orElseThrow());
    }

    private List<Integer> pathIds() {
        return Lists.transform(stage.subflows(), subflow -> subflow.pathId);
    }

    @Test
    void tightLimitUsesEveryAddress() {
        stage.job.scenario.maxSubflows = 2;
        stage.connect("1 3", "2 4", 5);
        stage.runUntil(1);
        assertEquals(List.of("1-2", "3-4"), stage.paths());
    }

    @Test
    void closedPairMakesRoomForAnother() {
        stage.job.scenario.maxSubflows = 2;
        stage.connect("1 3", "2 4", 5);
        stage.runUntil(1);
        stage.close(1);
        stage.runUntil(5);
        assertEquals(List.of("1-2", "3-1-2"), stage.paths());
    }

    @Test
    void commandsAreConfirmedAndPathIdsReused() {
        stage.connect("1 3", "2", 5);
        stage.runUntil(1);
        for (int round = 1; round <= 20; round++) {
            stage.close(1);
            stage.runUntil(10 * round - 5);
            assertEquals(List.of(1), pathIds());
            stage.open(0, Optional.of(1));
            stage.runUntil(10 * round);
            assertEquals(List.of(1, 2), pathIds());
            assertEquals("3", stage.subflows().get(1).forth.switches.get(0));
        }
        assertEquals(40, stage.engine().counted(Counter.COMMAND_CONFIRMED));
    }

    @Test
    void forgedAndRepeatedCommandsAreIgnored() throws DefectException {
        stage.connect("1", "2", 5);
        stage.runUntil(1);
        deliver(PathControl.open(1, 3), 1, new Key(0));
        deliver(PathControl.open(1, 1), 2, stage.transfer().serverKey);
        deliver(PathControl.open(1, 1), 2, stage.transfer().serverKey);
        stage.runUntil(2);
        assertEquals(List.of(1, 2), pathIds());
    }

    @Test
    void hostWithoutTheAgentObeysNothing() throws DefectException {
        stage.connect("1", "2", 5).agent = false;
        stage.runUntil(1);
        deliver(PathControl.open(1, 1), 1, stage.transfer().serverKey);
        stage.runUntil(2);
        assertEquals(List.of(1), pathIds());
    }

    @Test
    void lastWorkingSubflowIsKept() throws DefectException {
        stage.connect("1 3", "2", 5);
        Simulation simulation = stage.runUntil(1);
        simulation.setLink("1", "3", false);
        simulation.setLink("3", "4", false);
        stage.runUntil(2);
        deliver(PathControl.close(1), 1, stage.transfer().serverKey);
        assertEquals(List.of(1, 2), pathIds());
        deliver(PathControl.close(2), 2, stage.transfer().serverKey);
        assertEquals(List.of(1), pathIds());
    }

    @Test
    void busySubflowDrainsBeforeItClosesAndTakesCommandsMeanwhile() throws DefectException {
        stage.connect("1 3 4", "2", 5);
        stage.runUntil(1);
        deliver(PathControl.close(1), 1, stage.transfer().serverKey);
        deliver(PathControl.close(2), 2, stage.transfer().serverKey);
        // The first subflow's round trip takes 24 ms, and the second's 44.
        stage.runUntil(1.04);
        assertEquals(List.of(List.of(1, 2, 3), 5.0), List.of(pathIds(), stage.mbps()));
        stage.runUntil(1.05);
        assertEquals(List.of(2, 3), pathIds());
        stage.runUntil(1.09);
        assertEquals(List.of(3), pathIds());
    }

    @Test
    void joinIsTriedAgainWhenItsPathReturns() {
        stage.connect("1 3", "2", 5);
        Simulation simulation = stage.runUntil(0);
        simulation.setLink("1", "3", false);
        simulation.setLink("3", "4", false);
        stage.runUntil(20);
        assertEquals(List.of(1), pathIds());
        simulation.setLink("3", "4", true);
        stage.runUntil(30);
        assertEquals(List.of("1-2", "3-4-2"), stage.paths());
    }
}
