package org.scmptcp.engine.steering;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Version;

/** Three switches in a line, with hosts at both ends. */
class FullTableTest {
    private final Operator op = new Operator(List.of(Graphs.link(1, 2), Graphs.link(2, 3)), 1, 3, 0);
    private final Fabric fabric = op.fabric;
    private int talks;

    @BeforeEach
    void takeThePlainPolicy() {
        fabric.set(Settings.POLICY, "shortest");
    }

    private Talk.Leg open(Nic to) {
        return new Talk(fabric, Version.V1, 0, ++talks).first(op.client, to).open();
    }

    private long rulesIn(String switchId) {
        return fabric.tables.rules().filter(rule -> rule.outPort().switchId().equals(switchId)).count();
    }

    @Test
    void unansweredSynTakesNoRoom() {
        Talk.Leg idle = open(op.server);
        fabric.carry(op.client, op.server, new Talk(fabric, Version.V1, 0, 99).first(op.client, op.server).syn());
        fabric.time.run(Fabric.STEER_MS);

        assertEquals(List.of(1, 2L), List.of(op.engine.flowCount(), rulesIn("3")));
        assertEquals(1, fabric.connections().size());
        idle.assertSteered();
    }

    @Test
    void shortConnectionsStayWithinTheLimitAndMakeRoomSoon() {
        fabric.set(Settings.MAX_SWITCH_RULES, 20);
        Talk.Leg busy = open(op.server);
        busy.stream(Direction.FORWARD, () -> 1e5);
        for (int i = 0; i < 30; i++) {
            new Talk(fabric, Version.V1, 0, ++talks).first(op.client, op.server).shake();
        }
        fabric.time.run(Fabric.STEER_MS);
        assertEquals(20, rulesIn("1"));
        assertEquals(List.of("tableFull"), op.warnings());
        assertEquals(31, fabric.connections().size());

        fabric.time.run(8000);
        assertEquals(List.of(), op.warnings());
        assertEquals(1, op.events(Type.TABLE_FREED).size());
        assertTrue(rulesIn("1") < 18);
        open(op.server).assertSteered();
        busy.assertSteered();
    }

    @Test
    void switchThatRefusesRulesGetsNoMoreThanItHeldUntilItIsTriedAgain() {
        Nic near = fabric.host(1, "10.0.0.3", 100e6);
        List.of(open(op.server), open(op.server)).forEach(leg -> leg.stream(Direction.FORWARD, () -> 1e5));
        fabric.tell((engine, nowMs) -> engine.tableFull(nowMs, "3"));
        int installs = fabric.installs;
        Talk.Leg refused = open(op.server);

        assertEquals(installs, fabric.installs);
        assertEquals("It has no rules. " + PlainCause.RULE_LIMIT.explanation,
                op.reports.explain(refused.ends.tuple()).summary());
        assertEquals("The switch 3 is full, with about 4 rules of flows, so its hosts' new TCP takes plain routes.",
                op.events(Type.TABLE_FULL).get(0).message());
        open(near).assertSteered();

        fabric.time.run(SwitchTables.MEMORY_MS + 100);
        assertEquals(List.of(), op.warnings());
        open(op.server).assertSteered();
    }

    @Test
    void refusalWithRoomToSpareIsAWarningForAWhile() {
        fabric.tell((engine, nowMs) -> engine.ruleRefused(nowMs, List.of("1", "2")));
        assertEquals(List.of("ruleRefused"), op.warnings());
        open(op.server).assertSteered();

        fabric.time.run(SwitchTables.MEMORY_MS + 100);
        assertEquals(List.of(), op.warnings());
    }
}
