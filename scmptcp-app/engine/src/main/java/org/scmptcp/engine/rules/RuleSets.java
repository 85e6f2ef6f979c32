package org.scmptcp.engine.rules;

import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.network.ControlChannel;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.RecoveryPhase;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.util.Index;
import org.scmptcp.engine.wire.Tuple;

/** Every set of steered flows' rules, from its installation until the dataplane says that it is gone. */
public final class RuleSets {
    /** For the queues on a route, on top of its delay. */
    public static final long LINGER_MS = 1000;

    private final Environment env;
    private final ControlChannel channel;
    private final RecoveryPhase phase;
    private final Network network;
    private final Map<Long, RuleSet> byId = new HashMap<>();
    /** The sets that their flows have given up, and that may still be in a switch. */
    private final Index<Tuple, RuleSet> leaving = new Index<>();
    /** When some sets are to be removed, and their ids. */
    private final Queue<Map.Entry<Long, Long>> lingering = new PriorityQueue<>(Map.Entry.comparingByKey());
    private final Map<Long, OldRules> inherited = new HashMap<>();
    private final Index<Tuple, OldRules> inheritedByTuple = new Index<>();
    private final Set<OldRules> dropped = new HashSet<>();
    /** When the dataplane was asked for each id's removal. */
    private final Map<Long, Long> withdrawnAtMs = new HashMap<>();
    private long lastId;

    public RuleSets(Environment env, ControlChannel channel, RecoveryPhase phase, Network network) {
        this.env = env;
        this.channel = channel;
        this.phase = phase;
        this.network = network;
        env.everyTick(this::removeLingering);
    }

    /**
     * Tells whether no other set may still have a rule like a new one of this role and priority. Removing that would
     * take the new one with it.
     */
    boolean isFree(Tuple tuple, Rule.Role role, int priority) {
        return leaving.get(tuple.canonical()).stream().noneMatch(set -> set.role == role && set.priority == priority)
                && inherited(tuple).stream().noneMatch(old -> old.role() == role && old.priority() == priority);
    }

    /** Tells whether entries or relays that were given up keep their priority for as long as some switch is away. */
    boolean hasStuckWay(Tuple tuple) {
        Set<Rule.Role> roles = Set.of(Rule.Role.ENTRY, Rule.Role.RELAY);
        return leaving.get(tuple.canonical()).stream().anyMatch(set -> roles.contains(set.role) && isStuck(set.id))
                || inherited(tuple).stream().anyMatch(old -> roles.contains(old.role()) && isStuck(old.id()));
    }

    private boolean isStuck(long id) {
        return env.nowMs() - withdrawnAtMs.getOrDefault(id, env.nowMs()) >= ControlChannel.TIMEOUT_MS;
    }

    public void inherit(OldRules old) {
        inherited.put(old.id(), old);
        inheritedByTuple.put(old.tuple(), old);
    }

    public List<OldRules> inherited(Tuple tuple) {
        return List.copyOf(inheritedByTuple.get(tuple.canonical()));
    }

    public boolean isInherited(long id) {
        return inherited.containsKey(id);
    }

    /**
     * Has an earlier engine's set removed, unless that has been asked for.
     *
     * @param covered whether other rules take the frames that are on their way to it
     */
    public void drop(OldRules old, boolean covered) {
        if (isInherited(old.id()) && dropped.add(old)) {
            removeIn(covered || old.role().admits() ? 0 : LINGER_MS, old.id());
        }
    }

    /** An earlier engine that died in a move has left both priorities taken. The lower carries nothing. */
    void makeRoom(Tuple tuple, Rule.Role role) {
        inherited(tuple).stream().filter(old -> old.role() == role && old.priority() == Rule.LOW)
                .forEach(old -> drop(old, false));
    }

    RuleSet install(Flow flow, List<Rule> rules) {
        RuleSet set = enter(flow, rules);
        env.decide(dataplane -> dataplane.install(set.id, rules));
        return set;
    }

    /** The same in place of an installed set that is of no more use, and so need not stay until the new one is in. */
    RuleSet replace(RuleSet old, List<Rule> rules) {
        if (!giveUp(old)) {
            return install(old.flow, rules);
        }
        RuleSet set = enter(old.flow, rules);
        withdrawnAtMs.put(old.id, env.nowMs());
        env.decide(dataplane -> dataplane.replace(old.id, set.id, rules));
        return set;
    }

    private RuleSet enter(Flow flow, List<Rule> rules) {
        RuleSet set = new RuleSet(++lastId, flow, rules);
        byId.put(set.id, set);
        channel.asked(set.id);
        return set;
    }

    /** Takes a set from its flow and from the switches. It may be null, here and in the next. */
    void remove(RuleSet set) {
        if (giveUp(set)) {
            removeIn(0, set.id);
        }
    }

    /** The same for a set that stays until the last frames that the flow's leaving entries let in have passed it. */
    void removeLast(RuleSet set, Route route) {
        if (giveUp(set)) {
            set.lingerMs = LINGER_MS + (long) network.topology().delayMs(route);
            releaseLingering(set.flow);
        }
    }

    /** Ends the lingering of any exits that outrank a new set of them, and may lead to where a host has been. */
    void uncover(RuleSet added) {
        if (added.role == Rule.Role.EXIT && added.priority == Rule.LOW) {
            Tuple tuple = added.flow.ends.tuple().canonical();
            Stream.concat(leaving.get(tuple).stream().filter(set -> set.role == added.role).map(set -> set.id),
                    inherited(tuple).stream().filter(old -> old.role() == added.role && dropped.contains(old))
                            .map(OldRules::id)).forEach(id -> removeIn(0, id));
        }
    }

    private boolean giveUp(RuleSet set) {
        boolean held = set != null && !set.leaving && byId.containsKey(set.id);
        if (held) {
            set.leaving = true;
            leaving.put(set.flow.ends.tuple().canonical(), set);
        }
        return held;
    }

    private void releaseLingering(Flow flow) {
        List<RuleSet> sets = leaving.get(flow.ends.tuple().canonical()).stream().filter(set -> set.flow == flow)
                .collect(toList());
        boolean admitting = sets.stream().anyMatch(set -> set.role.admits() && !isStuck(set.id));
        for (RuleSet set : admitting ? List.<RuleSet>of() : sets) {
            if (set.lingerMs != null) {
                removeIn(set.lingerMs, set.id);
                set.lingerMs = null;
            }
        }
    }

    private void removeIn(long afterMs, long id) {
        if (afterMs > 0) {
            lingering.add(Map.entry(env.nowMs() + afterMs, id));
        } else if ((byId.containsKey(id) || isInherited(id))
                && withdrawnAtMs.putIfAbsent(id, env.nowMs()) == null) {
            env.decide(dataplane -> dataplane.remove(id));
        }
    }

    private void removeLingering() {
        while (!lingering.isEmpty() && lingering.element().getKey() <= env.nowMs()) {
            long id = lingering.remove().getValue();
            removeIn(byId.containsKey(id) && mayServeUnknown(byId.get(id)) ? LINGER_MS : 0, id);
        }
    }

    /** The exits of a flow from before a restart may have replaced those of entries that are still there. */
    private boolean mayServeUnknown(RuleSet set) {
        return phase.mayHoldUnknownEntries() && set.role == Rule.Role.EXIT && !set.flow.history().wasEstablished();
    }

    /** Forgets a set, and returns it unless it was an earlier engine's. */
    Optional<RuleSet> removed(long id) {
        withdrawnAtMs.remove(id);
        Optional.ofNullable(inherited.remove(id)).ifPresent(old -> {
            inheritedByTuple.remove(old.tuple(), old);
            dropped.remove(old);
        });
        Optional<RuleSet> gone = Optional.ofNullable(byId.remove(id));
        gone.ifPresent(set -> {
            leaving.remove(set.flow.ends.tuple().canonical(), set);
            releaseLingering(set.flow);
        });
        return gone;
    }

    /** The set, unless its flow has given it up. */
    Optional<RuleSet> held(long id) {
        return Optional.ofNullable(byId.get(id)).filter(set -> !set.leaving);
    }
}
