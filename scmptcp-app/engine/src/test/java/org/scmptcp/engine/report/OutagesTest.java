package org.scmptcp.engine.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.ScmptcpEvent.Type;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.operate.Event;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.topology.Link;

class OutagesTest {
    private static final Link LINK = Graphs.link(1, 2);

    private final Operator op = new Operator(Graphs.lattice(2, 2), 1, 4, 0);
    private final Fabric fabric = op.fabric;

    private List<String> news() {
        return Lists.transform(op.events(Type.SWITCH_DOWN, Type.SWITCH_UP, Type.LINK_DOWN, Type.LINK_UP,
                Type.LINK_ENDED, Type.LINK_BEGAN), Event::message);
    }

    @Test
    void switchThatIsOffIsNamedAndKeepsItsLinksUntilItIsBack() {
        fabric.tickMs = 60_000;
        fabric.pollMs = 60_000;
        fabric.switchOff("2");
        fabric.cut(Graphs.link(3, 4));
        assertEquals("The switch 2 is down.", news().get(0));
        assertEquals(Set.of(LINK, Graphs.link(2, 4), Graphs.link(3, 4)), Set.copyOf(op.reports.downLinks()));

        fabric.time.run(Outages.MEMORY_MS + fabric.tickMs);
        assertEquals(Set.of(LINK, Graphs.link(2, 4)), Set.copyOf(op.reports.downLinks()));
        fabric.switchOn("2");
        assertTrue(news().contains("The switch 2 is up again."));
        assertEquals(List.of(), op.reports.downLinks());
    }

    @Test
    void linkWhosePortLeadsElsewhereIsNotMissed() {
        fabric.cut(LINK);
        fabric.heal(Link.of(LINK.src(), Graphs.port(4, 9)));

        assertEquals(List.of(), op.reports.downLinks());
    }

    @Test
    void onlyALinkThatEndsBeforeItsTimeIsDown() {
        op.load(ContactPlan.of(0, 100_000, List.of(
                Contact.between(LINK, 0, 20_000), Contact.between(LINK, 30_000, 60_000))));
        op.runUntil(19_900);
        fabric.cut(LINK);
        assertEquals(List.of(), op.reports.downLinks());
        op.runUntil(30_000);
        fabric.heal(LINK);
        op.runUntil(40_000);
        fabric.cut(LINK);
        fabric.heal(LINK);

        assertEquals(Lists.transform(List.of("ended as planned", "began as planned", "is down", "is up"),
                news -> "The link " + LINK + " " + news + "."), news());
    }
}
