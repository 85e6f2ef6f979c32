package org.scmptcp.engine.util;

import java.util.function.LongSupplier;

/** A token bucket for each key. Guava's limiter reads the system's clock, which the engine must not. */
public final class RateLimiter<K> {
    /** A key that is pushed out is only forgiven. */
    private static final int MAX_KEYS = 16_384;

    private final double burstS;
    /** The tokens that each key lacked at its last use. */
    private final BoundedTable<K, Double> used;

    /** A bucket holds so many seconds' worth, and at least one token. */
    public RateLimiter(double burstS, LongSupplier clock) {
        this.burstS = burstS;
        used = new BoundedTable<>(MAX_KEYS, clock);
    }

    /** Uses one token, and tells whether there was one. The rate is given each time, since its setting may change. */
    public boolean take(K key, double perS) {
        double lacking = Math.max(0, used.get(key).orElse(0.0) - used.ageMs(key) * perS / 1000);
        boolean allowed = lacking + 1 <= Math.max(1, perS * burstS);
        used.put(key, allowed ? lacking + 1 : lacking);
        return allowed;
    }

    public void giveBack(K key, double perS) {
        used.get(key).ifPresent(before -> used.put(key, Math.max(0, before - used.ageMs(key) * perS / 1000 - 1)));
    }
}
