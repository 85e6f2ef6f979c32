package org.scmptcp.engine.plan;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Frame;

class ContactPlanTest {
    private static final Link LINK = Graphs.link(1, 2);
    private static final HostKey ANTENNA = HostKey.of(0x020000000001L, Frame.UNTAGGED);

    private static void assertRefused(String field, String cause, Executable call) {
        ScmptcpException refusal = assertThrows(ScmptcpException.class, call);
        assertEquals(field, refusal.field());
        assertTrue(refusal.getMessage().contains(cause), refusal.getMessage());
    }

    private static void assertSecondRefused(String cause, Contact first, Contact second) {
        assertRefused("contacts[1]", cause, () -> ContactPlan.of(0, 100, List.of(first, second)));
    }

    @Test
    void namesTheEntryAndTheCause() {
        Contact good = Contact.between(LINK, 10, 20);
        Contact access = Contact.access(ANTENNA, "1", 10, 20).toBuilder().terminal("a").build();
        assertSecondRefused("reversed", good, Contact.between(LINK, 40, 30));
        assertSecondRefused("empty", good, Contact.between(LINK, 30, 30));
        assertSecondRefused("outside", good, Contact.between(LINK, 100, 130));
        assertSecondRefused("overlaps that of contacts[0]", good, Contact.between(LINK.reversed(), 0, 11));
        assertSecondRefused("also uses 1/2", good, Contact.between(Link.of(LINK.src(), Graphs.port(3, 1)), 19, 30));
        assertSecondRefused("also uses 02:00:00:00:00:01", access, Contact.access(ANTENNA, "2", 15, 30));
        assertSecondRefused("another terminal", access,
                Contact.access(ANTENNA, "2", 20, 30).toBuilder().terminal("b").build());
        assertSecondRefused("capacity", access, good.toBuilder().bps(0).build());
        assertSecondRefused("delay", access, good.toBuilder().delayMs(Double.NaN).build());
        assertSecondRefused("only an access link", access, good.toBuilder().addressId(1).build());
        assertRefused("end", "after its start", () -> ContactPlan.of(5, 5, List.of()));
        assertRefused("contacts", "limit",
                () -> ContactPlan.of(0, 100, Collections.nCopies(ContactPlan.MAX_CONTACTS + 1, good)));
    }

    @Test
    void refusesLinksThatTheNetworkCannotHave() {
        ContactPlan plan = ContactPlan.of(0, 100,
                List.of(Contact.access(ANTENNA, "7", 0, 9), Contact.between(LINK, 10, 20)));
        Function<Port, Optional<Port>> down = port -> Optional.empty();
        plan.requireKnown(id -> true, port -> true, down);
        plan.requireKnown(id -> true, port -> true,
                port -> Optional.of(port.equals(LINK.src()) ? LINK.dst() : LINK.src()));
        assertRefused("contacts[0]", "no switch '7'", () -> plan.requireKnown(id -> false, port -> true, down));
        assertRefused("contacts[1]", "no port 2/1", () -> plan.requireKnown(id -> true, LINK.src()::equals, down));
        assertRefused("contacts[1]", "1/2 leads to 3/1",
                () -> plan.requireKnown(id -> true, port -> true, port -> Optional.of(Graphs.port(3, 1))));
    }

    @Test
    void agreesWithATableOfEveryMoment() {
        Random random = new Random(1);
        int span = 30;
        for (int round = 0; round < 2000; round++) {
            List<Contact> contacts = new ArrayList<>();
            int[] users = new int[span + 1];
            for (int left = random.nextInt(5); left >= 0; left--) {
                int from = random.nextInt(span);
                int to = Math.min(span, from + 1 + random.nextInt(8));
                contacts.add(Contact.between(random.nextBoolean() ? LINK : LINK.reversed(), from, to));
                IntStream.range(from, to).forEach(time -> users[time]++);
            }
            if (IntStream.of(users).anyMatch(count -> count > 1)) {
                assertThrows(ScmptcpException.class, () -> ContactPlan.of(0, span, contacts));
                continue;
            }
            ContactPlan plan = ContactPlan.of(0, span, contacts);
            for (int time = 0; time < span; time++) {
                long now = time;
                Optional<Contact> found = plan.pass(LINK, now).filter(pass -> pass.fromMs() <= now).map(p -> p.at(now));
                assertEquals(contacts.stream().filter(c -> c.fromMs() <= now && now < c.toMs()).findAny(), found);
                assertEquals(IntStream.range(time + 1, span).filter(end -> users[end - 1] > users[end])
                        .mapToObj(Long::valueOf).collect(toList()),
                                Lists.transform(plan.handoversAfter(now), Pass::toMs));
            }
        }
    }
}
