package org.scmptcp.engine.fake;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/** Where one switch would send a frame now, table by table as in the bundle's pipeline. It changes nothing. */
public final class Hop {
    /** The frame's header at each port that it leaves by. */
    public final Map<Port, Header> outputs = new LinkedHashMap<>();
    /** Its header without a label, as holds and copies see it. Null if it does not come that far. */
    Header own;
    /** The steered flow's rule that takes it, or null. */
    Rule rule;
    /** Tells whether it is steered, and its host's rule stands in for its exit. */
    boolean missesExit;
    /** Tells whether its port takes its VLAN. */
    boolean admitted;
    /** Tell whether no rule names its port, and whether the engine is then asked to flood it. */
    boolean flooded;
    boolean copiedAsFlood;

    private final Tables tables;
    private final SwitchSetup setup;
    private final Port inPort;
    private final Tuple tuple;

    /** The tuple is null unless the frame is TCP or UDP. Its VLAN plays no part. */
    public Hop(Tables tables, Port inPort, Header header, Tuple tuple) {
        this.tables = tables;
        this.inPort = inPort;
        this.tuple = tuple;
        setup = tables.setup(inPort.switchId());
        Port first = tables.asFirstRelease(inPort, header, tuple);
        if (first != null) {
            output(first, header);
        } else if (setup != null) {
            enter(header);
        }
    }

    private void enter(Header header) {
        if (!setup.alphabet().links().contains(inPort.number()) || !header.isLabel()) {
            forward(header);
        } else if (header.digitsLeft() == 0) {
            arrive(header);
        } else if (setup.alphabet().shortCodes().isEmpty()) {
            forward(header);
        } else {
            read(header);
        }
    }

    /** The first short code takes whatever is no other. */
    private void read(Header header) {
        Alphabet alphabet = setup.alphabet();
        for (Map.Entry<Long, Digits> code : tables.longCodes(setup).entrySet()) {
            int rest = header.digitsLeft() - code.getValue().length();
            if (rest >= 0 && rest <= Alphabet.maxRest(code.getValue()) && mayBeLink(code.getKey())
                    && header.matches(LabelMatch.code(code.getValue(), rest))) {
                output(port(code.getKey()), header.in(Label.ARRIVED_VID + rest));
                return;
            }
        }
        List<Digits> codes = alphabet.shortCodes();
        int index = codes.size() - 1;
        while (index > 0 && !header.matches(LabelMatch.code(codes.get(index), header.digitsLeft() - 1))) {
            index--;
        }
        long out = alphabet.shortPort(inPort.number(), index);
        if (mayBeLink(out)) {
            output(port(out), header.in(header.vlan() - 1));
        }
    }

    private boolean mayBeLink(long number) {
        return !setup.hostPorts().contains(port(number));
    }

    private Port port(long number) {
        return Port.of(inPort.switchId(), number);
    }

    private void arrive(Header header) {
        rule = tables.steered(inPort, header, tuple, false);
        if (rule != null) {
            Header restored = Header.of(rule.dstMac(), rule.srcMac(), rule.tuple().vlan());
            output(rule.outPort(), rule.label().map(restored::with).orElse(restored));
            return;
        }
        Map.Entry<HostKey, PlainRule> plain = tables.arrived(inPort.switchId(), header);
        if (plain != null && !tables.onlySteered) {
            missesExit = Label.in(header.dstMac()).kind() == Label.Kind.STEERED;
            if (plain.getValue().turn() == 0) {
                forward(header.to(plain.getKey()));
            } else {
                output(plain.getValue(), header.to(plain.getKey()));
            }
        }
    }

    private void forward(Header header) {
        own = header;
        Optional<Integer> vlan = Tables.vlanOf(setup.vlans(), inPort, header.vlan());
        admitted = vlan.isPresent();
        rule = admitted ? tables.steered(inPort, header, tuple, true) : null;
        if (rule != null) {
            output(rule.outPort(), rule.label().map(header::with).orElse(header));
        } else if (admitted && !tables.onlySteered) {
            HostKey host = HostKey.of(header.dstMac(), header.vlan());
            Optional<PlainRule> plain = Optional.of(PlainRule.Takes.FROM_HOSTS).filter(any -> tables.isWatched(inPort))
                    .flatMap(takes -> tables.plain(inPort.switchId(), takes, host))
                    .or(() -> tables.plain(inPort.switchId(), PlainRule.Takes.UNLABELLED, host));
            plain.ifPresentOrElse(found -> output(found, header), () -> flood(header, vlan.get()));
        }
    }

    private void flood(Header header, int vlan) {
        flooded = true;
        if (setup.edge() && header.in(vlan).isLabel() || setup.blockedPorts().contains(inPort)) {
            return;
        }
        boolean onProbation = !setup.hostPorts().contains(inPort) && !setup.treePorts().contains(inPort);
        copiedAsFlood = setup.edge() && (onProbation || setup.copiesFloods());
        if (!onProbation) {
            setup.taggedPorts(vlan).forEach(port -> output(port, header.in(vlan)));
            setup.untaggedPorts(vlan).forEach(port -> output(port, header.in(Frame.UNTAGGED)));
        }
    }

    private void output(PlainRule plain, Header header) {
        output(plain.outPort(), plain.label().map(header::with).orElse(header));
    }

    private void output(Port port, Header header) {
        if (!port.equals(inPort)) {
            outputs.put(port, header);
        }
    }
}
