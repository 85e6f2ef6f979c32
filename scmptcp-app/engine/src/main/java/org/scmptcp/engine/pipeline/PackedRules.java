package org.scmptcp.engine.pipeline;

import java.util.AbstractList;
import java.util.List;
import java.util.Optional;
import java.util.RandomAccess;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.topology.Port;

/**
 * One host's plain rules, immutable and in a sixth of their objects' room. The engine and the dataplane keep them
 * for every host, in every switch that has any.
 */
final class PackedRules extends AbstractList<PlainRule> implements RandomAccess {
    private static final PlainRule.Takes[] TAKES = PlainRule.Takes.values();
    private static final int NO_LABEL = -1;

    private final int vlan;
    private final byte[] takes;
    private final short[] hostIds;
    private final int[] routes;
    private final Port[] outPorts;
    private final int[] turns;

    /** The VLAN is the host's. */
    PackedRules(int vlan, List<PlainRule> rules) {
        this.vlan = vlan;
        takes = new byte[rules.size()];
        hostIds = new short[rules.size()];
        routes = new int[rules.size()];
        outPorts = new Port[rules.size()];
        turns = new int[rules.size()];
        for (int i = 0; i < rules.size(); i++) {
            PlainRule rule = rules.get(i);
            takes[i] = (byte) rule.takes().ordinal();
            hostIds[i] = (short) rule.hostId();
            routes[i] = rule.label().map(label -> label.route().packed()).orElse(NO_LABEL);
            outPorts[i] = rule.outPort();
            turns[i] = rule.turn();
        }
    }

    @Override
    public PlainRule get(int i) {
        Optional<Label> label = routes[i] == NO_LABEL ? Optional.empty()
                : Optional.of(Label.of(Label.Kind.PLAIN, vlan, hostIds[i], Digits.unpacked(routes[i])));
        return PlainRule.of(TAKES[takes[i]], hostIds[i], label, outPorts[i], turns[i]);
    }

    @Override
    public int size() {
        return takes.length;
    }
}
