package org.scmptcp.engine.reroute;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.engine.fake.Operator.assertRefused;
import static org.scmptcp.engine.fake.Operator.path;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.api.PinInfo;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Version;

class PinTest {
    private Operator op = new Operator(Graphs.lattice(3, 3), 4, 6, 0);

    private PinInfo.State stage() {
        return Iterables.getOnlyElement(op.reports.pinStates()).state();
    }

    @ParameterizedTest
    @ValueSource(strings = {"lba-adjust", "utility"})
    void policyLeavesAPinnedSubflowUntilItIsUnpinned(String policy) {
        op.fabric.set(Settings.POLICY, policy);
        List<Talk.Leg> legs = List.of(op.first().open(), op.join().open());
        op.pin(legs.get(0), "456");
        op.pin(legs.get(1), "41256");
        legs.forEach(leg -> leg.stream(Direction.FORWARD, () -> Fabric.LINK_BPS / 2));
        op.fabric.time.run(30_000);
        assertEquals(List.of("456", "41256"), Lists.transform(legs, Operator::path));
        assertFalse(op.causes(Type.MOVED).contains(policy));

        // The shorter one is free now, so it is the one to go.
        op.fabric.tell((engine, nowMs) -> engine.unpin(nowMs, legs.get(0).back.tuple()));
        op.fabric.time.run(10_000);
        assertEquals("41256", path(legs.get(1)));
        assertFalse(path(legs.get(0)).contains("56"));
        assertTrue(op.causes(Type.MOVED).contains(policy));
    }

    @Test
    void policyDoesNotCloseAPinnedSubflow() {
        op = new Operator(Graphs.lattice(1, 2), 1, 2, 2);
        op.fabric.set(Settings.POLICY, "shortest");
        List<Talk.Leg> legs = List.of(op.first().open(), op.join().open());
        legs.forEach(leg -> op.pin(leg, ""));
        op.fabric.set(Settings.POLICY, "lba-adjust");
        legs.forEach(leg -> leg.stream(Direction.FORWARD, () -> Fabric.LINK_BPS / 2));
        op.fabric.time.run(20_000);
        assertEquals(0, op.fabric.counted(Counter.TOLD_TO_CLOSE));

        op.fabric.tell((engine, nowMs) -> engine.unpin(nowMs, legs.get(0).ends.tuple()));
        op.fabric.time.run(10_000);
        assertEquals(Optional.of(legs.get(0).ends.tuple()), op.events(Type.COMMAND_ISSUED).get(0).tuple);
    }

    @Test
    void brokenPathIsRepairedAndTakenAgainWhenItReturns() {
        Talk.Leg leg = op.first().open();
        op.pin(leg, "47896");
        assertEquals(PinInfo.State.MOVING, stage());
        op.fabric.time.run(1500);
        op.fabric.cut(Graphs.link(7, 8));
        op.fabric.time.run(1500);
        assertEquals(List.of("456", PinInfo.State.SUSPENDED), List.of(path(leg), stage()));
        assertEquals(List.of("pinSuspended"), op.warnings());

        op.fabric.heal(Graphs.link(7, 8));
        op.fabric.time.run(1500);
        assertEquals(List.of("47896", PinInfo.State.HELD), List.of(path(leg), stage()));
        assertEquals(List.of(), op.warnings());
        assertEquals(List.of("pin", "repair", "pin"), op.causes(Type.MOVED));
    }

    @Test
    void storedPinAppliesToAFlowMetInMidStreamFromEitherEnd() {
        Pin pin = op.pin(op.first().open(), "47896");
        op = new Operator(Graphs.lattice(3, 3), 4, 6, 0);
        op.fabric.tell((engine, nowMs) -> engine.pin(nowMs, pin));
        assertEquals(PinInfo.State.WAITING, stage());

        Talk.Leg leg = op.first();
        leg.stream(Direction.REVERSE, () -> op.engine.flowCount() == 0 ? 1e6 : 0);
        op.fabric.send(op.server, leg.data(Direction.REVERSE, 0));
        op.fabric.time.run(7000);
        assertEquals(List.of("47896", List.of()), List.of(path(leg), op.causes(Type.MOVED)));
        leg.assertSteered();
        assertEquals(PinInfo.State.HELD, stage());
    }

    @Test
    void pinOutlastsIdlenessButNotItsFlow() {
        Talk.Leg leg = op.first().open();
        op.pin(leg, "47896");
        op.fabric.time.run(60_000);
        assertEquals(List.of(PinInfo.State.WAITING, "47896"), List.of(stage(), path(leg.sendUntilSteered())));

        op.fabric.time.run(Pins.MIN_WAIT_MS + 40_000);
        assertEquals(List.of(), op.reports.pins());
        assertEquals(List.of("expired"), op.causes(Type.UNPINNED));
    }

    @Test
    void newFlowOnThePortsIsNotPinned() {
        Talk.Leg leg = op.first().open();
        op.pin(leg, "47896");
        op.fabric.time.run(60_000);
        assertEquals("456", path(op.first().between(leg.ends).open()));
        assertEquals(List.of("portReused"), op.causes(Type.UNPINNED));
    }

    @Test
    void refusalsNameTheirFieldAndChangeNothing() {
        op = new Operator(Graphs.lattice(3, 3), 4, 6, 4);
        op.fabric.set(Settings.POLICY, "shortest");
        Talk.Leg leg = op.first().open();
        op.join().open();
        op.pin(leg, "");
        int port = leg.ends.tuple().srcPort();
        String token = String.format("%08x", op.talk.serverKey.token(Version.V1));
        long events = op.reports.lastEvent();

        assertRefused(ScmptcpException.Kind.NOT_FOUND, "connection",
                () -> op.engine.draftPin("0badc0de", port, List.of(), 0));
        assertRefused(ScmptcpException.Kind.NOT_FOUND, "srcPort", () -> op.engine.draftPin(token, 1, List.of(), 0));
        assertRefused(ScmptcpException.Kind.BAD_INPUT, "path", () -> op.pin(leg, "46"));
        assertRefused(ScmptcpException.Kind.CONFLICT, "srcPort", () -> op.reroute(leg, "41236"));
        assertRefused(ScmptcpException.Kind.CONFLICT, "srcPort", () -> op.engine.close(0, token, port));
        assertRefused(ScmptcpException.Kind.BAD_INPUT, "count",
                () -> op.engine.open(0, token, port, 4, Optional.empty(), true));
        assertEquals(events, op.reports.lastEvent());
    }
}
