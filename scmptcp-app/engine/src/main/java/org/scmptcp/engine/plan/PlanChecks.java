package org.scmptcp.engine.plan;

import static java.util.stream.Collectors.toSet;
import static org.scmptcp.api.ScmptcpException.Kind.BAD_INPUT;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;

/** Finds the first entry for which a plan must be refused. */
final class PlanChecks {
    private static final int MAX_ADDRESS_ID = 255;
    private static final double MAX_DELAY_MS = 10_000;

    private PlanChecks() {
    }

    static void requireSound(long startMs, long endMs, List<Contact> contacts) {
        BAD_INPUT.unless(startMs < endMs, "end", "the plan must end after its start");
        BAD_INPUT.unless(contacts.size() <= ContactPlan.MAX_CONTACTS, "contacts",
                "there are %s contacts, and the limit is %s", contacts.size(), ContactPlan.MAX_CONTACTS);
        // By port and by interface, each of which has one contact at a time.
        Map<Object, List<Integer>> users = new LinkedHashMap<>();
        Map<HostKey, Integer> named = new HashMap<>();
        for (int i = 0; i < contacts.size(); i++) {
            Contact contact = contacts.get(i);
            requireSound(contact, i, startMs, endMs);
            for (Object end : contact.link().map(link -> List.<Object>of(link.src(), link.dst()))
                    .orElseGet(() -> List.of(contact.hostKey().orElseThrow()))) {
                users.computeIfAbsent(end, key -> new ArrayList<>()).add(i);
            }
            if (contact.terminal().isPresent()) {
                int first = named.merge(contact.hostKey().orElseThrow(), i, Math::min);
                require(contacts.get(first).terminal().equals(contact.terminal()), i,
                        "contacts[%s] gives its host to another terminal", first);
            }
        }
        users.forEach((end, indices) -> requireApart(contacts, end, indices));
    }

    private static void requireSound(Contact contact, int index, long startMs, long endMs) {
        require(contact.fromMs() < contact.toMs(), index, "its window is %s: \"to\" must be later than \"from\"",
                contact.fromMs() == contact.toMs() ? "empty" : "reversed");
        require(contact.toMs() > startMs && contact.fromMs() < endMs, index,
                "its window lies wholly outside the plan's start and end");
        require(contact.link().filter(link -> link.src().switchId().equals(link.dst().switchId())).isEmpty(), index,
                "both its ends are on one switch");
        require(Stream.concat(contact.bps().stream(), contact.backBps().stream())
                .allMatch(bps -> bps > 0 && Double.isFinite(bps)), index, "its capacity must be above 0");
        require(contact.delayMs().map(ms -> ms >= 0 && ms <= MAX_DELAY_MS).orElse(true), index,
                "its delay must be from 0 to %.0f ms", MAX_DELAY_MS);
        require(contact.addressId().map(id -> id >= 0 && id <= MAX_ADDRESS_ID).orElse(true), index,
                "an address id is from 0 to %s", MAX_ADDRESS_ID);
        require(contact.hostKey().isPresent() || contact.terminal().isEmpty() && contact.addressId().isEmpty(), index,
                "only an access link has a terminal or an address id");
    }

    private static void requireApart(List<Contact> contacts, Object end, List<Integer> indices) {
        indices.sort(Comparator.comparingLong(index -> contacts.get(index).fromMs()));
        for (int i = 1; i < indices.size(); i++) {
            int earlier = indices.get(i - 1);
            int later = indices.get(i);
            if (contacts.get(earlier).toMs() > contacts.get(later).fromMs()) {
                throw refusal(Math.max(earlier, later), "its window overlaps that of contacts[%s], which also uses %s",
                        Math.min(earlier, later), end instanceof HostKey ? Contact.name((HostKey) end) : end);
            }
        }
    }

    static void requireKnown(List<Contact> contacts, Predicate<String> isSwitch, Predicate<Port> isPort,
            Function<Port, Optional<Port>> peer) {
        Set<Link> planned = contacts.stream().flatMap(contact -> contact.link().stream()).collect(toSet());
        Set<Object> checked = new HashSet<>();
        for (int i = 0; i < contacts.size(); i++) {
            Contact contact = contacts.get(i);
            if (contact.link().isEmpty() && checked.add(contact.switchId())) {
                requireSwitch(isSwitch, contact.switchId(), i);
            }
            for (Port port : contact.link().map(link -> List.of(link.src(), link.dst())).orElse(List.of())) {
                if (checked.add(port)) {
                    requireSwitch(isSwitch, port.switchId(), i);
                    require(isPort.test(port), i, "the link is unknown: there is no port %s", port);
                    Optional<Port> other = peer.apply(port)
                            .filter(found -> !planned.contains(Link.of(port, found).canonical()));
                    require(other.isEmpty(), i, "the link is unknown: %s leads to %s", port, other.orElse(port));
                }
            }
        }
    }

    private static void requireSwitch(Predicate<String> isSwitch, String id, int index) {
        require(isSwitch.test(id), index, "the link is unknown: there is no switch %s", Setting.quote(id));
    }

    private static void require(boolean condition, int index, String format, Object... values) {
        if (!condition) {
            throw refusal(index, format, values);
        }
    }

    private static ScmptcpException refusal(int index, String format, Object... values) {
        return BAD_INPUT.of("contacts[" + index + "]", format, values);
    }
}
