package org.scmptcp.app.foreign;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.TrafficTreatment;
import org.onosproject.net.packet.PacketPriority;
import org.scmptcp.app.pipeline.Copy;
import org.scmptcp.app.pipeline.Matches;
import org.scmptcp.app.pipeline.Table;

/**
 * The rules by which our entries give way to the other applications' rules beneath them. Each repeats such a rule above
 * the entry that would hide it: above the general one as it is, and above those for ARP and NDP for just these packets.
 *
 * <p>So a rule without an Ethernet type costs three more. What they match is not counted by the original, which matters
 * if that has an idle timeout.
 */
final class YieldRules {
    private static final int REQUEST_PRIORITY = PacketPriority.CONTROL.priorityValue();
    private static final List<TrafficSelector> RESOLUTION =
            Matches.resolution().map(TrafficSelector.Builder::build).collect(toList());

    private final ApplicationId appId;
    private final Predicate<ConnectPoint> isLinkPort;

    YieldRules(ApplicationId appId, Predicate<ConnectPoint> isLinkPort) {
        this.appId = appId;
        this.isLinkPort = isLinkPort;
    }

    /** Tells whether a rule only asks for ARP or neighbour discovery, and gets our pipeline's copies in its place. */
    static boolean hides(ForeignRule foreign) {
        return foreign.isRequest() && foreign.priority() <= Table.RESOLUTION_PRIORITY && RESOLUTION.stream()
                .anyMatch(kind -> foreign.rule.selector().criteria().containsAll(kind.criteria()));
    }

    /** For the rules of one switch. The highest come first, so that any first part keeps their order. */
    List<FlowRule> to(List<ForeignRule> foreign) {
        Set<Integer> taken = foreign.stream().map(ForeignRule::priority).collect(toSet());
        List<ForeignRule> winners = foreign.stream().filter(each -> !each.isFallback()).collect(toList());
        List<FlowRule> rules = new ArrayList<>();
        lift(winners, Table.ENTRY_PRIORITY, taken).forEach((each, priority) -> rules.add(
                rule(each, each.rule.selector(), priority, each.rule.treatment())));

        // The requests that our entries stand just above would hide all the rest.
        Map<Boolean, List<ForeignRule>> resolving = winners.stream().filter(each -> !resolution(each).isEmpty())
                .collect(partitioningBy(each -> each.isRequest() && each.priority() == REQUEST_PRIORITY));
        lift(resolving.get(false), Table.RESOLUTION_PRIORITY, taken).forEach((each, priority) -> {
            for (TrafficSelector selector : resolution(each)) {
                boolean requested = each.priority() < REQUEST_PRIORITY && resolving.get(true).stream()
                        .anyMatch(request -> selector.criteria().containsAll(request.rule.selector().criteria()));
                rules.add(asCopy(rule(each, selector, priority, resolutionTreatment(each, requested))));
            }
        });
        rules.sort(Comparator.comparingInt(FlowRule::priority).reversed());
        return rules.stream().distinct().collect(toList());
    }

    /**
     * The priorities that put rules above a floor in their order, for those that are not there yet. None is a priority
     * that a foreign rule has, since with the same match the switch would replace that rule.
     */
    private static Map<ForeignRule, Integer> lift(List<ForeignRule> rules, int floor, Set<Integer> taken) {
        Map<ForeignRule, Integer> lifted = new LinkedHashMap<>();
        int top = floor;
        for (List<ForeignRule> equals : rules.stream()
                .collect(groupingBy(ForeignRule::priority, TreeMap::new, toList())).values()) {
            if (equals.get(0).priority() > top) {
                break;
            }
            do {
                top++;
            } while (taken.contains(top));
            for (ForeignRule each : equals) {
                lifted.put(each, Math.min(top, FlowRule.MAX_PRIORITY));
            }
        }
        return lifted;
    }

    private static List<TrafficSelector> resolution(ForeignRule foreign) {
        return RESOLUTION.stream().flatMap(kind -> foreign.narrowedTo(kind).stream()).collect(toList());
    }

    /**
     * ONOS keeps the packets that its request would have taken, since it learns the hosts from them. It gets no others,
     * since {@code fwd} would send them on past a filter.
     */
    private TrafficTreatment resolutionTreatment(ForeignRule foreign, boolean requested) {
        TrafficTreatment own = foreign.rule.treatment();
        if (foreign.isRequest()) {
            // Our pipeline's copy serves it.
            return Table.enter();
        }
        if (!requested || foreign.inPort().filter(isLinkPort).isPresent()
                || own.allInstructions().stream().anyMatch(ForeignRule::isToController)) {
            return own;
        }
        TrafficTreatment.Builder copied =
                DefaultTrafficTreatment.builder().setOutput(PortNumber.CONTROLLER).addTreatment(own);
        Stream.concat(Stream.of(own.tableTransition(), own.writeMetadata()), own.meters().stream())
                .filter(Objects::nonNull).forEach(copied::add);
        return copied.build();
    }

    private FlowRule rule(ForeignRule foreign, TrafficSelector selector, int priority, TrafficTreatment treatment) {
        return DefaultFlowRule.builder().forDevice(foreign.rule.deviceId()).fromApp(appId).withPriority(priority)
                .withSelector(selector).withTreatment(treatment).makePermanent().build();
    }

    /** Otherwise what it sends to the controller would pass for a packet that is yet to be forwarded. */
    private static FlowRule asCopy(FlowRule rule) {
        return DefaultFlowRule.builder().forDevice(rule.deviceId()).withPriority(rule.priority())
                .withCookie(Copy.RESOLUTION.cookie(rule.id().value())).withSelector(rule.selector())
                .withTreatment(rule.treatment()).makePermanent().build();
    }
}
