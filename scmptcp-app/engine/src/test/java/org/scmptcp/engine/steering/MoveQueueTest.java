package org.scmptcp.engine.steering;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.Tools;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.Event;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/** Two rows of switches. Each odd column has a flow over its rung, and the even ones are free. */
class MoveQueueTest {
    private static final int COLUMNS = 14;

    private final Operator op = new Operator(Graphs.lattice(2, COLUMNS), 1, 1 + COLUMNS, 0);
    private final Fabric fabric = op.fabric;

    private Talk.Leg open(int column) {
        return new Talk(fabric, Version.V1, 0, -column).first(fabric.host(column, "10.0.1." + column, 1e8),
                fabric.host(column + COLUMNS, "10.0.2." + column, 1e8)).open();
    }

    private static Link rung(int column) {
        return Graphs.link(column, column + COLUMNS);
    }

    private static List<String> detour(int column) {
        return Stream.of(column, column + 1, column + 1 + COLUMNS, column + COLUMNS).map(Object::toString)
                .collect(toList());
    }

    @BeforeEach
    void keepPolicyAndLimitsOut() {
        fabric.set(Settings.POLICY, Policy.SHORTEST);
        Tools.DEFENCES.forEach(limit -> fabric.set(limit, 0));
    }

    /** Takes the room of all moves but repairs, for a second. */
    private List<Talk.Leg> crowd() {
        List<Talk.Leg> crowd = IntStream.range(0, MoveQueue.MAX_FOR_URGENT)
                .mapToObj(i -> new Talk(fabric, Version.V1, 0, i).first(op.client, op.server)
                        .between(op.client.to(op.server, 2000 + i, 80)).shake()).collect(toList());
        fabric.time.run(Fabric.STEER_MS);
        fabric.installMs = rules -> 1000;
        crowd.forEach(leg -> Operator.reroute(fabric, leg, detour(1)));
        fabric.installMs = rules -> Fabric.INSTALL_MS;
        return crowd;
    }

    @Test
    void operatorsLastOrderHolds() {
        Talk.Leg leg = open(3);
        crowd();
        Operator.reroute(fabric, leg, List.of("3", "2", "16", "17"));
        fabric.time.run(10);
        Operator.reroute(fabric, leg, detour(3));
        fabric.time.run(1500);

        assertEquals(detour(3), leg.path());
    }

    @Test
    void requestsWaitByCauseAndThenByDeadline() {
        Map<Integer, Talk.Leg> legs = Maps.toMap(List.of(3, 5, 7, 9, 11, 13), this::open);
        List<Talk.Leg> crowd = crowd();

        Tuple pinned = legs.get(3).ends.tuple();
        Pin pin = op.engine.draftPin(fabric.store.withTuple(pinned).get(0).id(), pinned.srcPort(), detour(3), 0);
        fabric.tell((engine, nowMs) -> engine.pin(nowMs, pin));
        op.drain(Drain.ofLink(rung(5), 0));
        fabric.time.run(150);
        long nowMs = fabric.time.nowMs();
        op.load(ContactPlan.of(0, 100_000, List.of(Contact.between(rung(7), 0, nowMs + 2000),
                Contact.between(rung(9), 0, nowMs + 1900))));
        fabric.time.run(150);
        Operator.reroute(fabric, legs.get(11), detour(11));
        fabric.cut(rung(13));
        assertEquals(crowd.size() + 1, op.events(Type.MOVED).size(), "only the repair has room");
        fabric.time.run(1000);

        List<Event> moves = op.events(Type.MOVED);
        assertEquals(Stream.of(13, 11, 9, 7, 5, 3).map(column -> Optional.of(legs.get(column).ends.tuple()))
                .collect(toList()), Lists.transform(moves.subList(crowd.size(), moves.size()), event -> event.tuple));
        assertEquals(List.of("repair", "operator", "handover", "handover", "drain", "pin"),
                op.causes(Type.MOVED).subList(crowd.size(), moves.size()));
        legs.values().forEach(leg -> assertEquals(4, leg.path().size()));
    }
}
