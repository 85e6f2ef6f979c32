package org.scmptcp.app.pipeline;

import static org.scmptcp.app.pipeline.Metadata.ACK;
import static org.scmptcp.app.pipeline.Metadata.FROM_HOST;
import static org.scmptcp.app.pipeline.Metadata.SYN;
import static org.scmptcp.app.pipeline.RuleWriter.DEFAULT;
import static org.scmptcp.app.pipeline.RuleWriter.GENERAL;
import static org.scmptcp.app.pipeline.RuleWriter.SPECIFIC;
import static org.scmptcp.app.pipeline.RuleWriter.URGENT;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.TrafficTreatment;
import org.onosproject.net.flow.criteria.Criterion;
import org.onosproject.net.meter.MeterId;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.decision.UdpCopies;
import org.scmptcp.engine.settings.Scope;
import org.scmptcp.engine.wire.Tuple;

/**
 * The part of a setup by which an edge switch makes copies. No rule of it looks at TCP's addresses or ports, unless
 * the scope does, so Open vSwitch's datapath serves all connections of two hosts from a few cached entries.
 *
 * <p>The third ACK is found by connection tracking: a SYN marks its connection, and the client's next valid segment is
 * copied and changes the mark. A roll call is one rule with a hard timeout, whose coming and going each make every mark
 * out of date, so that each flow which is not steered sends one copy. Tracking comes after forwarding, so a full table
 * loses only copies. On the kernel's datapath that table is the machine's.
 */
public final class CopyingRules {
    /** ONOS takes each part of a switch's report for its whole list of meters, and a part holds about 1,100. */
    private static final int MAX_PORT_METERS = 512;

    private static final Set<Copy> SAMPLES = Set.of(Copy.REJECTED, Copy.UDP, Copy.PING);

    private CopyingRules() {
    }

    /** Those that any switch can take. A copy whose meter is not ready goes without, unless it is a sample. */
    public static List<FlowRule> frames(RuleWriter writer, SwitchSetup setup, Map<Object, MeterId> meters) {
        List<FlowRule> rules = new ArrayList<>();
        Matches.resolution().forEach(match -> rules.add(writer.rule(
                Table.SOURCE, URGENT, match.matchMetadata(FROM_HOST), Table.COPY.next(Copy.RESOLUTION.metadata()))));
        rules.add(writer.rule(
                Table.SOURCE, GENERAL, Matches.with(FROM_HOST), Table.COPY.next(Copy.STRANGER.metadata())));
        rules.add(writer.rule(Table.SOURCE, GENERAL, Matches.with(Metadata.AT_EDGE), Table.WATCH.next()));
        rules.add(writer.rule(Table.TRACK, DEFAULT, Matches.all(), Table.COPY.next()));
        if (setup.copiesPings()) {
            Matches.pings().forEach(match -> rules.add(writer.rule(Table.WATCH, GENERAL,
                    Matches.unicast(match).matchMetadata(FROM_HOST), Table.COPY.next(Copy.PING.metadata()))));
        }
        for (Copy reason : Copy.values()) {
            // The handshakes of ports that have no meter share that of the roll call.
            Copy metered = reason == Copy.HANDSHAKE && setup.portRate() > 0 ? Copy.ROLL : reason;
            Optional<MeterId> meter = Optional.ofNullable(meters.get(metered));
            if (meter.isPresent() || !SAMPLES.contains(reason)) {
                rules.add(writer.copy(reason, GENERAL, Matches.with(reason.metadata()), meter));
            }
        }
        setup.hostPorts().stream().filter(meters::containsKey).forEach(port -> rules.add(writer.copy(Copy.HANDSHAKE,
                SPECIFIC, Matches.from(port).matchMetadata(Copy.HANDSHAKE.metadata()), Optional.of(meters.get(port)))));
        return rules;
    }

    /** The meters that {@link #frames} wants, each with its packets a second. */
    public static Map<Object, Integer> meters(SwitchSetup setup) {
        Map<Object, Integer> rates = new LinkedHashMap<>();
        rates.put(Copy.ROLL, 2000);
        rates.put(Copy.TAP, 1000);
        rates.put(Copy.RESOLUTION, 1000);
        rates.put(Copy.STRANGER, 200);
        rates.put(Copy.HELD, 1000);
        rates.put(Copy.FLOOD, 2000);
        rates.put(Copy.REJECTED, 100);
        rates.put(Copy.UDP, UdpCopies.PER_S);
        if (setup.copiesPings()) {
            rates.put(Copy.PING, 100);
        }
        if (setup.portRate() > 0) {
            setup.hostPorts().stream().limit(MAX_PORT_METERS).forEach(port -> rates.put(port, setup.portRate()));
        }
        return rates;
    }

    /** Those that pick out TCP's segments and sample UDP, for a switch that has the {@link OvsDriver}. */
    public static List<FlowRule> segments(RuleWriter writer, Scope scope) {
        List<FlowRule> rules = udp(writer, scope);
        Matches.scope(scope, Tuple.TCP).forEach(match -> rules.add(
                writer.rule(Table.WATCH, GENERAL, match, readFlags(writer, Table.FLAGS))));

        // If the SYN's host is on this switch, its third ACK must still be copied.
        for (long flags : List.of(SYN, SYN | ACK)) {
            rules.add(writer.rule(
                    Table.PORT, URGENT, Matches.with(flags), Table.MARK.next(Metadata.OPENING | Copy.HELD.metadata())));
        }

        sortByFlags((flags, treatment) -> rules.add(writer.rule(Table.FLAGS, GENERAL, Matches.with(flags), treatment)));
        rules.add(writer.rule(Table.FLAGS, DEFAULT, Matches.all(), Table.TRACK.next(0)));
        rules.add(writer.rule(Table.STATE, DEFAULT, Matches.all(),
                writer.extend(Table.TRACKED.next(), OvsAction.Step.READ_MARK, OvsAction.Step.READ_INVALID)));
        sortByMark((mark, treatment) -> rules.add(writer.rule(Table.TRACKED, GENERAL, Matches.with(mark), treatment)));

        // Open vSwitch takes a tracking action only in a rule that names the version of IP.
        for (boolean ipv6 : List.of(false, true)) {
            rules.add(writer.rule(Table.LOOKUP, GENERAL, Matches.tcp(ipv6),
                    writer.extend(DefaultTrafficTreatment.builder(), OvsAction.Step.LOOK_UP)));
            rules.add(writer.rule(Table.MARK, GENERAL, Matches.tcp(ipv6),
                    writer.extend(Table.COPY.next().writeMetadata(0, Metadata.MARK), OvsAction.Step.MARK)));
            rules.add(writer.rule(Table.TRACK, GENERAL, Matches.tcp(ipv6),
                    writer.extend(Table.COPY.next(), OvsAction.Step.TRACK)));
        }
        return rules;
    }

    /** These need no driver, but rely on Open vSwitch's giving every fragment the ports 0. */
    private static List<FlowRule> udp(RuleWriter writer, Scope scope) {
        List<Criterion> spared = new ArrayList<>();
        UdpCopies.UNSTEERED_PORTS.forEach(port -> spared.add(Matches.dstPort(Tuple.UDP, port)));
        UdpCopies.PARSED_PORTS.forEach(
                port -> spared.addAll(List.of(Matches.srcPort(Tuple.UDP, port), Matches.dstPort(Tuple.UDP, port))));
        List<FlowRule> rules = new ArrayList<>();
        for (boolean ipv6 : List.of(false, true)) {
            spared.forEach(port -> rules.add(
                    writer.drop(Table.WATCH, SPECIFIC, Matches.udp(ipv6).matchMetadata(FROM_HOST).add(port))));
        }
        Matches.scope(scope, Tuple.UDP).forEach(match -> rules.add(writer.rule(Table.WATCH, GENERAL,
                Matches.unicast(match).matchMetadata(FROM_HOST), Table.COPY.next(Copy.UDP.metadata()))));
        return rules;
    }

    /** Tells whether a rule is one of {@link #segments}, {@link #hold} or {@link #rollCall}. */
    public static boolean isForSegments(FlowRule rule) {
        return Table.WATCH.spans(Table.MARK, rule) || Table.PORT.has(rule) && rule.priority() == URGENT
                || (Table.HOLD.has(rule) || Table.TRACK.has(rule)) && rule.priority() != DEFAULT;
    }

    private static void sortByFlags(BiConsumer<Long, TrafficTreatment.Builder> rule) {
        long handshake = Copy.HANDSHAKE.metadata();
        for (long origin : List.of(FROM_HOST, FROM_HOST | Metadata.STEERED)) {
            rule.accept(origin | SYN, Table.MARK.next(Metadata.OPENING | handshake));
            for (long flags : List.of(SYN | ACK, Metadata.FIN | ACK, Metadata.RST, Metadata.RST | ACK)) {
                rule.accept(origin | flags, Table.TRACK.next(handshake));
            }
        }
        rule.accept(FROM_HOST | ACK, Table.LOOKUP.next(0));
        rule.accept(Metadata.AT_EDGE | SYN, Table.MARK.next(Metadata.ANSWERING));
        // Until the SYN/ACK, tracking takes any ACK for valid, so a stale one may have used up the third ACK's copy.
        rule.accept(Metadata.AT_EDGE | SYN | ACK, Table.MARK.next(Metadata.OPENING));
    }

    /** A valid segment whose connection has the mark of the moment matches none of these. */
    private static void sortByMark(BiConsumer<Long, TrafficTreatment.Builder> rule) {
        for (long call : List.of(0L, Metadata.ROLL_CALL)) {
            long seenNow = call == 0 ? Metadata.SEEN_BETWEEN : Metadata.SEEN_DURING;
            long seenBefore = call == 0 ? Metadata.SEEN_DURING : Metadata.SEEN_BETWEEN;
            rule.accept(call | Metadata.OPENING, Table.MARK.next(seenNow | Copy.HANDSHAKE.metadata()));
            rule.accept(call | Metadata.ANSWERING, Table.MARK.next(seenNow));
            rule.accept(call | seenBefore, Table.MARK.next(seenNow | Copy.ROLL.metadata()));
            rule.accept(call, Table.MARK.next(seenNow | Copy.ROLL.metadata()));
        }
        // A flow that went on untracked, as during a deactivation, is out of its window for good and cannot be marked.
        for (long mark : List.of(0L, Metadata.ANSWERING, Metadata.SEEN_BETWEEN, Metadata.SEEN_DURING)) {
            rule.accept(Metadata.ROLL_CALL | Metadata.INVALID | mark, Table.COPY.next(Copy.REJECTED.metadata()));
        }
    }

    public static FlowRule hold(RuleWriter writer, Hold hold) {
        return writer.brief(Hold.SECONDS, Table.HOLD, GENERAL, Matches.flow(hold.tuple(), hold.dstMac()),
                readFlags(writer, Table.PORT));
    }

    /** Every connection's mark is out of date when this rule comes, and again when it goes. */
    public static FlowRule rollCall(RuleWriter writer) {
        return writer.brief(SwitchSetup.ROLL_CALL_S, Table.FLAGS, SPECIFIC, Matches.with(FROM_HOST | ACK),
                Table.LOOKUP.next(Metadata.ROLL_CALL));
    }

    private static TrafficTreatment.Builder readFlags(RuleWriter writer, Table next) {
        return writer.extend(next.next(), OvsAction.Step.READ_FIN_SYN_RST, OvsAction.Step.READ_ACK);
    }
}
