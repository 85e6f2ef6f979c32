package org.scmptcp.engine.core;

import org.scmptcp.api.Status;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.operate.EventLog;
import org.scmptcp.engine.settings.ClassList;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.util.Scheduler;

/**
 * The services that every part of an engine has. A part can read the time and the settings, and add to the counters,
 * events and decisions. It cannot leave anything here for another part to find.
 */
public interface Environment {
    /** The time of the event that is being handled. */
    long nowMs();

    /** See {@link Scheduler#every}. */
    Scheduler.Job every(long periodMs, Runnable work);

    Settings settings();

    ClassList classes();

    void count(Counter counter);

    EventLog events();

    /** Adds to what the engine's present call returns. */
    void decide(Decision decision);

    default Scheduler.Job everyTick(Runnable work) {
        return every(0, work);
    }

    default <T> T setting(Setting<T> setting) {
        return settings().get(setting);
    }

    default boolean isObserving() {
        return setting(Settings.MODE) == Status.Mode.OBSERVE;
    }

    default void send(Port port, byte[] frame) {
        if (!isObserving()) {
            decide(dataplane -> dataplane.send(port, frame));
        }
    }

    /** A table on the engine's clock. */
    default <K, V> BoundedTable<K, V> table(int limit) {
        return new BoundedTable<>(limit, this::nowMs);
    }

    /** The same, but it forgets an entry that is so old by itself. */
    default <K, V> BoundedTable<K, V> table(int limit, long lifetimeMs) {
        BoundedTable<K, V> table = table(limit);
        everyTick(() -> table.expire(lifetimeMs));
        return table;
    }
}
