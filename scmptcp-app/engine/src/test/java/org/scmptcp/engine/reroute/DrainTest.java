package org.scmptcp.engine.reroute;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.engine.fake.Operator.assertRefused;
import static org.scmptcp.engine.fake.Operator.path;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.scmptcp.api.DrainInfo;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Link;

class DrainTest {
    private Operator op = new Operator(Graphs.lattice(3, 3), 4, 6, 0);

    private List<DrainInfo.State> stages() {
        return Lists.transform(op.reports.drainStates(false), DrainInfo::state);
    }

    private String udpPath(Nic from, Nic to) {
        op.fabric.carry(from, to, Frames.ip(from.to(to, 1, 2), 17, new byte[8]));
        return String.join("", to.lastPath());
    }

    @ParameterizedTest
    @EnumSource(Policy.class)
    void everythingLeavesASwitchWithoutLoss(Policy policy) {
        op.fabric.set(Settings.POLICY, policy);
        Talk.Leg plain = op.first();
        plain.synOptions = Frames.SYN_OPTIONS;
        plain.open().sendUntilSteered();
        List<Talk.Leg> legs = List.of(op.first().open(), plain);
        op.client.received.clear();
        op.server.received.clear();
        op.fabric.packetIns = 0;

        op.drain(Drain.ofSwitch("5", 0));
        assertEquals(List.of(DrainInfo.State.DRAINING), stages());
        op.fabric.tables.onlySteered = true;
        for (int ms = 0; ms < 300; ms++) {
            for (Talk.Leg leg : legs) {
                op.fabric.send(op.client, leg.data(Direction.FORWARD, ms));
                op.fabric.send(op.server, leg.data(Direction.REVERSE, ms));
            }
            op.fabric.time.run(1);
        }
        assertEquals(List.of(DrainInfo.State.DRAINING), stages(), "frames may still be on their way");
        op.fabric.time.run(2500);
        assertEquals(List.of(600, 600, 0),
                List.of(op.client.received.size(), op.server.received.size(), op.fabric.packetIns));
        assertEquals(List.of(DrainInfo.State.EMPTY), stages());
        assertEquals(1, op.events(Type.DRAIN_FINISHED).size());
        assertEquals(Set.of("drain"), Set.copyOf(op.causes(Type.MOVED)));

        op.fabric.tables.onlySteered = false;
        op.join().open();
        assertTrue(op.fabric.connection().subflows().stream().noneMatch(each -> each.route().switches().contains("5")));
        assertFalse(udpPath(op.client, op.server).contains("5"));
        op.fabric.tell((engine, nowMs) -> engine.restore(nowMs, "5"));
        assertEquals("456", udpPath(op.client, op.server));
    }

    @Test
    void switchKeepsItsOwnHostsAndSaysSo() {
        Nic resident = op.fabric.host(5, "10.0.0.3", 5e6);
        Talk.Leg own = op.talk.first(resident, op.server).open();
        op.drain(Drain.ofSwitch("5", 0));
        op.fabric.time.run(3000);

        assertEquals("56", path(own));
        assertTrue(udpPath(op.client, resident).endsWith("5"));
        assertFalse(udpPath(op.client, op.server).contains("5"));
        DrainInfo state = op.reports.drainStates(false).get(0);
        assertEquals(List.of(DrainInfo.State.BLOCKED, 1, 1),
                List.of(state.state(), state.stuckFlows(), state.dependentHosts()));
        assertEquals(List.of("drainBlocked"), op.warnings());
    }

    @Test
    void lastWayStaysInUseAndTheEarlierDrainStaysEmpty() {
        op = new Operator(Graphs.lattice(2, 2), 1, 4, 0);
        Talk.Leg leg = op.first().open();
        op.drain(Drain.ofLink(Graphs.link(2, 1), 0));
        Drain last = op.drain(Drain.ofLink(Graphs.link(3, 4), 0));
        op.fabric.time.run(3000);
        assertEquals(List.of("134", "134"), List.of(path(leg), udpPath(op.client, op.server)));
        assertEquals(List.of(DrainInfo.State.EMPTY, DrainInfo.State.BLOCKED), stages());

        // A failure may leave a drained link as the only way.
        op.fabric.tell((engine, nowMs) -> engine.restore(nowMs, last.id()));
        op.fabric.cut(Graphs.link(1, 3));
        op.fabric.time.run(1500);
        assertEquals(List.of("124", List.of("drainBlocked")), List.of(path(leg), op.warnings()));
        op.fabric.heal(Graphs.link(1, 3));
        op.fabric.time.run(1500);
        assertEquals(List.of("134", List.of()), List.of(path(leg), op.warnings()));
    }

    @Test
    void drainOutranksAPinAndARequestedPath() {
        Talk.Leg leg = op.first().open();
        Talk.Leg other = op.join().open();
        op.pin(leg, "456");
        Drain drain = op.drain(Drain.ofLink(Graphs.link(4, 5), 0));
        op.fabric.time.run(3000);
        assertFalse(path(leg).startsWith("45"));
        assertEquals(List.of("pinSuspended"), op.warnings());
        assertRefused(ScmptcpException.Kind.CONFLICT, "path", () -> op.reroute(other, "456"));

        op.fabric.tell((engine, nowMs) -> engine.restore(nowMs, drain.id()));
        op.fabric.time.run(500);
        assertEquals("456", path(leg));
    }

    @Test
    void noDrainsCutAnybodyOffAndWhatIsEmptyCanBeSwitchedOff() {
        List<Link> links = Graphs.lattice(3, 3);
        int emptied = 0;
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            op = new Operator(links, 1 + random.nextInt(4), 5 + random.nextInt(5), 0);
            op.fabric.set(Settings.POLICY, Policy.values()[seed % Policy.values().length]);
            Talk.Leg leg = op.first().open();
            for (int left = 1 + random.nextInt(7); left > 0; left--) {
                op.drain(random.nextInt(3) == 0 ? Drain.ofSwitch(Integer.toString(1 + random.nextInt(9)), 0)
                        : Drain.ofLink(links.get(random.nextInt(links.size())), 0));
                op.fabric.time.run(random.nextInt(60));
            }
            op.fabric.time.run(4000);
            assertFalse(stages().contains(DrainInfo.State.DRAINING), "seed " + seed);
            List<String> before = List.of(path(leg), udpPath(op.client, op.server));

            for (DrainInfo state : op.reports.drainStates(false)) {
                if (state.state() == DrainInfo.State.EMPTY) {
                    op.reports.drains().stream().filter(drain -> drain.id().equals(state.id()))
                            .flatMap(drain -> links.stream().filter(drain::covers)).forEach(op.fabric::cut);
                    emptied++;
                }
            }
            assertEquals(before.get(0), path(leg), "seed " + seed);
            assertFalse(udpPath(op.client, op.server).isEmpty());
            assertEquals(0, op.fabric.lost, "seed " + seed);
        }
        assertTrue(emptied > 60);
    }
}
