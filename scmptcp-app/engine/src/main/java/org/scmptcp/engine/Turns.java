package org.scmptcp.engine;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Tuple;

/** Orders a running flow's new rules so that a packet reaches its destination whichever of them are in. */
final class Turns {
    private Turns() {
    }

    /**
     * Gives the sets, each of which is to be installed only after the one before.
     *
     * <p>A rule matches its input port, so a new one changes nothing unless the old route enters by that port too and
     * leaves by another. All the others go first. Those turns follow one by one, from the destination backwards: a
     * packet that takes a turn then finds the rest of the new route complete, even where the two routes cross.
     */
    static List<List<Rule>> order(List<Rule> oldRules, List<Rule> newRules) {
        List<List<Rule>> planned = new ArrayList<>(List.of(new ArrayList<>()));
        Map<Tuple, Integer> turns = new HashMap<>();
        ListMultimap<Port, Rule> oldByInPort = Multimaps.index(oldRules, Rule::inPort);
        for (Rule rule : Lists.reverse(newRules)) {
            boolean turn = oldByInPort.get(rule.inPort()).stream()
                    .anyMatch(old -> old.tuple().equals(rule.tuple()) && !old.outPort().equals(rule.outPort()));
            int step = turn ? turns.merge(rule.tuple(), 1, Integer::sum) : 0;
            if (step == planned.size()) {
                planned.add(new ArrayList<>());
            }
            planned.get(step).add(rule);
        }
        planned.removeIf(List::isEmpty);
        return planned;
    }
}
