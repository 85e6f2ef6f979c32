package org.scmptcp.engine.store;

import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import com.google.auto.value.extension.memoized.Memoized;
import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.engine.settings.ClassList;
import org.scmptcp.engine.wire.Key;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/** All that is remembered of one MPTCP connection. Only its owner writes it. */
@AutoValue
public abstract class Connection {
    public static final int MAX_SUBFLOWS = 32;

    public abstract String id();

    /** The node whose engine wrote it last. */
    public abstract String owner();

    /** Grows with each write, so that a replica can tell the newer of two values. */
    public abstract long revision();

    public abstract Version version();

    public abstract Optional<Key> clientKey();

    public abstract Optional<Key> serverKey();

    /** The limit that the client announced in path info. */
    public abstract Optional<Integer> maxSubflows();

    /** The counter of the last command in mid-connection, or 0. */
    public abstract int commands();

    /** Tells whether a SYN/ACK has failed to bring a command, so that the receiver must relay them. */
    public abstract boolean needsRelay();

    /** That of its first subflow, which may have closed. Empty until it has had one. */
    public abstract Optional<Tuple> firstTuple();

    /** The first other than 0 that its packets have shown, or 0. */
    public abstract int dscp();

    /** In the order of their opening. */
    public abstract ImmutableList<Subflow> subflows();

    @Memoized
    public Optional<Integer> clientToken() {
        return clientKey().map(key -> key.token(version()));
    }

    @Memoized
    public Optional<Integer> serverToken() {
        return serverKey().map(key -> key.token(version()));
    }

    public Optional<Subflow> subflow(Ends ends) {
        return subflows().stream().filter(subflow -> subflow.ends().equals(ends)).findAny();
    }

    /** Adds the subflow, or replaces the one with the same ends. */
    public Connection with(Subflow subflow) {
        List<Subflow> changed = new ArrayList<>(subflows());
        subflow(subflow.ends()).ifPresentOrElse(
                old -> changed.set(changed.indexOf(old), subflow), () -> changed.add(subflow));
        return toBuilder().subflows(changed).firstTuple(firstTuple().or(() -> Optional.of(subflow.ends().tuple())))
                .build();
    }

    public TrafficClass classIn(ClassList classes) {
        return firstTuple().map(tuple -> classes.of(tuple, dscp())).orElse(TrafficClass.DEFAULT);
    }

    public Connection without(Ends ends) {
        return toBuilder().subflows(subflows().stream().filter(s -> !s.ends().equals(ends)).collect(toList())).build();
    }

    public abstract Builder toBuilder();

    public static Builder builder() {
        return new AutoValue_Connection.Builder().revision(0).commands(0).needsRelay(false).dscp(0)
                .subflows(List.of());
    }

    /** Builds a connection. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder id(String id);

        public abstract Builder owner(String owner);

        public abstract Builder revision(long revision);

        public abstract Builder version(Version version);

        public abstract Builder clientKey(Optional<Key> key);

        public abstract Builder serverKey(Optional<Key> key);

        public abstract Builder maxSubflows(Optional<Integer> limit);

        public abstract Builder commands(int counter);

        public abstract Builder needsRelay(boolean needed);

        public abstract Builder firstTuple(Optional<Tuple> tuple);

        public abstract Builder dscp(int dscp);

        public abstract Builder subflows(List<Subflow> subflows);

        public abstract Connection build();
    }
}
