package org.scmptcp.engine.handshake;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.List;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.util.Index;
import org.scmptcp.engine.wire.Tuple;

/**
 * The handshakes that are under way. When the table is full the oldest gives way: a port's meter lets a flood fill it
 * only in seconds, and an honest handshake is over by then.
 */
public final class HandshakeTable {
    public static final int MAX = 32_768;
    /** Those of one tuple differ in their SYN's number, or in where they cross the network. */
    static final int MAX_PER_TUPLE = 8;
    /** How long one is kept after {@code handshakeTimeoutMs}. TCP repeats itself after 1, 3 and 7 s. */
    static final long LATE_MS = 10_000;

    private final Environment env;
    private final HostSymptoms symptoms;
    private final BoundedTable<Handshake, Handshake> all;
    private final BoundedTable<Handshake, Handshake> inTime;
    private final Index<Tuple, Handshake> byTuple = new Index<>();
    private final Multiset<String> promised = HashMultiset.create();

    public HandshakeTable(Environment env, HostSymptoms symptoms) {
        this.env = env;
        this.symptoms = symptoms;
        all = env.table(MAX);
        inTime = env.table(MAX);
        env.everyTick(this::expire);
    }

    void add(Handshake handshake) {
        List<Handshake> same = withTuple(handshake.ends.tuple());
        if (same.size() >= MAX_PER_TUPLE || all.isFull()) {
            env.count(Counter.HANDSHAKE_LIMIT);
            // Addresses can be forged but ports cannot, so a forger displaces its own first.
            remove(same.size() < MAX_PER_TUPLE ? all.removeOldest().orElseThrow()
                    : same.stream().filter(old -> old.source.equals(handshake.source)).findFirst().orElse(same.get(0)));
        }
        all.put(handshake, handshake);
        inTime.put(handshake, handshake);
        byTuple.put(handshake.ends.tuple().canonical(), handshake);
    }

    void remove(Handshake handshake) {
        all.remove(handshake);
        if (inTime.remove(handshake)) {
            promised.remove(handshake.guess, handshake.promised);
        }
        byTuple.remove(handshake.ends.tuple().canonical(), handshake);
    }

    boolean contains(Handshake handshake) {
        return all.contains(handshake);
    }

    List<Handshake> withTuple(Tuple tuple) {
        return byTuple.get(tuple.canonical());
    }

    /** Notes the subflows that a join will add to its guessed connection, so that others do not ask for them too. */
    void promise(Handshake join, int subflows) {
        join.promised = subflows;
        promised.add(join.guess, subflows);
    }

    int promisedTo(String connectionId) {
        return promised.count(connectionId);
    }

    /** Times count from the SYN, so no segment prolongs a handshake. */
    private void expire() {
        long timeoutMs = env.setting(Settings.HANDSHAKE_TIMEOUT_MS);
        for (Handshake slow : inTime.expire(timeoutMs)) {
            promised.remove(slow.guess, slow.promised);
            env.count(Counter.HANDSHAKE_TIMEOUT);
        }
        for (Handshake dead : all.expire(timeoutMs + LATE_MS)) {
            remove(dead);
            if (dead.isJoin()) {
                env.count(Counter.JOIN_UNPROVEN);
            }
            // Only now, since a full queue may lose the first SYN or two.
            if (dead.isWantedJoin() && !dead.isAnswered() && dead.ackedAtMs == null) {
                symptoms.unanswered(dead.ends.tuple(), dead.guess);
            }
        }
    }
}
