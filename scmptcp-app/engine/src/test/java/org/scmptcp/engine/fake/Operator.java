package org.scmptcp.engine.fake;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.Warning;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.Event;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.report.Reports;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.wire.Version;

/** A fabric with one connection, and the operator's side of its engine. */
public final class Operator {
    public final Fabric fabric;
    public final Engine engine;
    public final Reports reports;
    public final Talk talk;
    public final Nic client;
    public final Nic server;

    /** With a limit of 0, the hosts have no agent. */
    public Operator(List<Link> links, int clientAt, int serverAt, int maxSubflows) {
        fabric = new Fabric(links);
        engine = fabric.engine;
        reports = engine.reports();
        talk = new Talk(fabric, Version.V1, maxSubflows, 1);
        client = fabric.host(clientAt, "10.0.0.1", 100e6);
        server = fabric.host(serverAt, "10.0.0.2", 100e6);
    }

    public Talk.Leg first() {
        return talk.first(client, server);
    }

    public Talk.Leg join() {
        return talk.join(client, server);
    }

    /** A path is its switches' digits, or empty for the present one. */
    public Pin pin(Talk.Leg leg, String path) {
        Pin pin = engine.draftPin(fabric.connection().id(), leg.ends.tuple().srcPort(), switches(path), 0);
        fabric.tell((target, nowMs) -> target.pin(nowMs, pin));
        return pin;
    }

    public void reroute(Talk.Leg leg, String path) {
        reroute(fabric, leg, switches(path));
    }

    public static void reroute(Fabric fabric, Talk.Leg leg, List<String> path) {
        String id = fabric.store.withTuple(leg.ends.tuple()).get(0).id();
        fabric.tell((target, nowMs) -> target.reroute(nowMs, id, leg.ends.tuple().srcPort(), path));
    }

    public Drain drain(Drain drain) {
        engine.checkDrain(drain);
        fabric.tell((target, nowMs) -> target.drain(nowMs, drain));
        return drain;
    }

    public void load(ContactPlan plan) {
        fabric.tell((target, nowMs) -> target.planChanged(nowMs, Optional.of(plan)));
    }

    public void runUntil(long timeMs) {
        fabric.time.run(timeMs - fabric.time.nowMs());
    }

    public List<Long> counted(Counter... counters) {
        return Stream.of(counters).map(fabric::counted).collect(toList());
    }

    public List<Event> events(Type... kinds) {
        return reports.eventsAfter(0).events().filter(event -> List.of(kinds).contains(event.kind)).collect(toList());
    }

    public List<String> causes(Type kind) {
        return events(kind).stream().map(event -> event.cause.orElseThrow()).collect(toList());
    }

    public List<String> warnings() {
        return reports.warnings().stream().map(Warning::kind).collect(toList());
    }

    public static String path(Talk.Leg leg) {
        return String.join("", leg.path());
    }

    public static void assertRefused(ScmptcpException.Kind kind, String field, Executable call) {
        ScmptcpException refusal = assertThrows(ScmptcpException.class, call);
        assertEquals(List.of(kind, field), List.of(refusal.kind(), refusal.field()), refusal.getMessage());
    }

    private static List<String> switches(String path) {
        return path.isEmpty() ? List.of() : List.of(path.split(""));
    }
}
