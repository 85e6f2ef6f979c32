package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Index;
import org.scmptcp.engine.wire.Tuple;

/**
 * The handshakes that are under way. When the table is full the oldest gives way: a port's meter lets a flood fill it
 * only in seconds, and an honest handshake is over by then.
 */
final class Openings {
    static final int MAX = 32_768;
    /** Those of one tuple differ in their SYN's number, or in where they cross the network. */
    static final int MAX_PER_TUPLE = 8;
    /** How long one is kept after {@code handshakeTimeoutMs}. TCP repeats itself after 1, 3 and 7 s. */
    static final long LATE_MS = 10_000;

    private final Context context;
    /** Both have their oldest first. */
    private final Set<Opening> all = new LinkedHashSet<>();
    private final Set<Opening> inTime = new LinkedHashSet<>();
    private final Index<Tuple, Opening> byTuple = new Index<>();
    private final Multiset<String> promised = HashMultiset.create();

    Openings(Context context) {
        this.context = context;
    }

    void add(Opening opening) {
        List<Opening> same = withTuple(opening.ends.tuple());
        if (same.size() >= MAX_PER_TUPLE || all.size() >= MAX) {
            context.count(Counter.HANDSHAKE_LIMIT);
            // Addresses can be forged but ports cannot, so a forger displaces its own first.
            remove(same.size() < MAX_PER_TUPLE ? all.iterator().next()
                    : same.stream().filter(old -> old.source.equals(opening.source)).findFirst().orElse(same.get(0)));
        }
        all.add(opening);
        inTime.add(opening);
        byTuple.put(opening.ends.tuple().canonical(), opening);
    }

    void remove(Opening opening) {
        all.remove(opening);
        stopCounting(opening);
        byTuple.remove(opening.ends.tuple().canonical(), opening);
    }

    boolean contains(Opening opening) {
        return all.contains(opening);
    }

    List<Opening> withTuple(Tuple tuple) {
        return byTuple.get(tuple.canonical());
    }

    /** Notes the subflows that a join will add to its guessed connection, so that others do not ask for them too. */
    void promise(Opening join, int subflows) {
        join.promised = subflows;
        promised.add(join.guess, subflows);
    }

    int promisedTo(String connectionId) {
        return promised.count(connectionId);
    }

    /** Times count from the SYN, so no segment prolongs a handshake. */
    void expire() {
        long dueMs = context.nowMs() - context.setting(Settings.HANDSHAKE_TIMEOUT_MS);
        for (Opening slow : since(inTime, dueMs)) {
            stopCounting(slow);
            context.count(Counter.HANDSHAKE_TIMEOUT);
            if (slow.isWantedJoin() && !slow.isAnswered() && slow.ackedAtMs == null) {
                context.symptoms.unanswered(slow.ends.tuple());
            }
        }
        for (Opening dead : since(all, dueMs - LATE_MS)) {
            remove(dead);
            if (dead.isJoin()) {
                context.count(Counter.JOIN_UNPROVEN);
            }
        }
    }

    private void stopCounting(Opening opening) {
        if (inTime.remove(opening)) {
            promised.remove(opening.guess, opening.promised);
        }
    }

    private static List<Opening> since(Set<Opening> openings, long timeMs) {
        return openings.stream().takeWhile(opening -> opening.sinceMs <= timeMs).collect(toList());
    }
}
