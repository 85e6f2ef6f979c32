package org.scmptcp.sim;

import java.util.Optional;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** Takes frames through the switches' {@link Tables}, in the order that the engine's {@code Dataplane} prescribes. */
final class Pipeline {
    private final Network network;
    private final Tables tables;

    Pipeline(Network network, Tables tables) {
        this.network = network;
        this.tables = tables;
    }

    /** Follows the rules from one interface toward another. */
    RulePath trace(Nic from, Nic to, Tuple tuple) {
        Tables.FlowRules rules = tables.rulesOf(tuple);
        Header header = new Header(to.mac, from.mac, Frame.UNTAGGED);
        RulePath way = new RulePath(from.simPort, rules.winner(from.simPort, header), tuple, rules.watch);
        // A way that enters more ports than there are has entered one twice, and is a loop.
        for (SimPort in = from.simPort; in != null && way.channels.size() <= network.channels.size();) {
            way.switches.add(in.owner.name);
            Hop hop = forward(in, header, to, rules, false);
            if (hop.out == null || hop.out == in || !in.in.isUp() || !hop.out.out.isUp()) {
                break;
            }
            header = hop.header;
            way.channels.add(hop.out.out);
            way.loose |= hop.by == Hop.By.PLAIN_RULE || hop.by == Hop.By.FLOOD;
            way.arrives = hop.out.nic == to && to.takes(header);
            in = hop.out.peer;
        }
        return way;
    }

    /**
     * What a switch does with a frame. Only its header decides where it goes.
     *
     * @param to whose plain rules to search, and which of a flood's copies to follow
     * @param syn whether it has the flag that holds look for
     */
    Hop forward(SimPort in, Header header, Nic to, Tables.FlowRules rules, boolean syn) {
        if (in.owner.setup == null || header.isLabel() && !in.owner.labels.admits(in)) {
            return Hop.DROPPED;
        }
        if (header.isLabel() && header.digitsLeft() > 0) {
            return in.owner.labels.follow(in, header);
        }
        if (!header.isLabel() && syn && rules.isHeld(in.owner, header.dstMac)) {
            return Hop.HELD;
        }
        Tables.Entry entry = rules.winner(in, header);
        if (entry != null) {
            Rule rule = entry.rule;
            Header own = new Header(rule.dstMac(), rule.srcMac(), Frame.UNTAGGED);
            return new Hop(Hop.By.FLOW_RULE, entry.out, rule.label().map(own::with).orElse(own), entry);
        }
        if (header.isLabel()) {
            return plain(in, to, PlainRule.Takes.ARRIVED, header).map(rule -> rule.turn() == 0
                    ? forward(in, header.restored(to.mac), to, rules, syn) : apply(rule, header, to))
                    .orElse(Hop.DROPPED);
        }
        return plain(in, to, PlainRule.Takes.FROM_HOSTS, header).filter(rule -> !in.owner.labels.admits(in))
                .or(() -> plain(in, to, PlainRule.Takes.UNLABELLED, header)).map(rule -> apply(rule, header, to))
                .orElseGet(() -> new Hop(Hop.By.FLOOD, tables.flooded(in, to), header, null));
    }

    private Optional<PlainRule> plain(SimPort in, Nic to, PlainRule.Takes takes, Header header) {
        return tables.plainRules(in.owner, to).stream().filter(rule -> rule.takes() == takes
                && (!header.isLabel() || header.matches(LabelMatch.arrived(Frame.UNTAGGED, rule.hostId()))))
                .findAny();
    }

    private Hop apply(PlainRule rule, Header header, Nic to) {
        return new Hop(Hop.By.PLAIN_RULE, network.simPort(rule.outPort()),
                rule.label().map(header::with).orElseGet(() -> header.restored(to.mac)), null);
    }
}
