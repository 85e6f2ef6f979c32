package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.onlab.packet.IpPrefix;

/**
 * Which connections or subflows to list, and in what order. All the filters must hold, and for a connection they must
 * hold of one of its subflows.
 */
@AutoValue
public abstract class Query {
    public static final int DEFAULT_LIMIT = 100;
    public static final int MAX_LIMIT = 10_000;
    /** The keys that {@link #parse} takes. */
    public static final List<String> KEYS = List.of("connection", "address", "port", "switch", "link", "state",
            "pinned", "search", "sort", "order", "offset", "limit");

    /** What to sort by. Equals stay in the order in which they were first seen. */
    public enum Sort {
        /** The order in which they were first seen. */
        SEEN,
        ID, SRC, DST, RATE, DELAY, AGE, HOPS, STATE,
        /** The number of the connection's subflows. */
        SUBFLOWS
    }

    /** A connection's id, or either of its tokens as eight hexadecimal digits. */
    public abstract Optional<String> connection();

    /** Holds either end's address. */
    public abstract Optional<IpPrefix> address();

    /** Either end's port. */
    public abstract Optional<Integer> port();

    /** The id or name of a switch that is crossed. */
    public abstract Optional<String> switchId();

    /** A link that is crossed either way, named as for {@link ScmptcpService#drain}, or an access link's id. */
    public abstract Optional<String> link();

    public abstract Optional<SubflowInfo.State> state();

    public abstract Optional<Boolean> pinned();

    /**
     * Words that must each hold, in any case. A whole address, a prefix, or a switch's whole id or name means just
     * that. Any other word must occur in an id, token, address and port, state, or switch's id or name.
     */
    public abstract Optional<String> search();

    public abstract Sort sort();

    public abstract boolean descending();

    public abstract int offset();

    /** From 1 to {@value #MAX_LIMIT}. */
    public abstract int limit();

    /**
     * Reads a query from text, so that every front end takes the same. The {@link #KEYS} are the accessors' names,
     * but for {@code switch}, and {@code order}, which is {@code asc} or {@code desc}. An empty value is no value.
     *
     * @throws ScmptcpException for an unknown key or a bad value
     */
    public static Query parse(Map<String, String> texts) {
        Inputs inputs = new Inputs(texts, KEYS);
        return builder()
                .connection(inputs.text("connection"))
                .address(inputs.prefix("address"))
                .port(inputs.number("port", 0, Inputs.MAX_PORT).map(Long::intValue))
                .switchId(inputs.text("switch"))
                .link(inputs.text("link"))
                .state(inputs.constant("state", SubflowInfo.State.class))
                .pinned(inputs.choice("pinned", "true", "false"))
                .search(inputs.text("search"))
                .sort(inputs.constant("sort", Sort.class).orElse(Sort.SEEN))
                .descending(inputs.choice("order", "desc", "asc").orElse(false))
                .offset(inputs.number("offset", 0, Integer.MAX_VALUE).orElse(0L).intValue())
                .limit(inputs.number("limit", 1, MAX_LIMIT).map(Long::intValue).orElse(DEFAULT_LIMIT))
                .build();
    }

    public abstract Builder toBuilder();

    public static Builder builder() {
        return new AutoValue_Query.Builder().sort(Sort.SEEN).descending(false).offset(0).limit(DEFAULT_LIMIT);
    }

    /** Builds one. What is optional starts empty. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder connection(Optional<String> connection);

        public abstract Builder address(Optional<IpPrefix> address);

        public abstract Builder port(Optional<Integer> port);

        public abstract Builder switchId(Optional<String> switchId);

        public abstract Builder link(Optional<String> link);

        public abstract Builder state(Optional<SubflowInfo.State> state);

        public abstract Builder pinned(Optional<Boolean> pinned);

        public abstract Builder search(Optional<String> search);

        public abstract Builder sort(Sort sort);

        public abstract Builder descending(boolean descending);

        public abstract Builder offset(int offset);

        public abstract Builder limit(int limit);

        abstract Query autoBuild();

        public Query build() {
            Query query = autoBuild();
            Inputs.checkRange("offset", query.offset(), 0, Integer.MAX_VALUE);
            Inputs.checkRange("limit", query.limit(), 1, MAX_LIMIT);
            return query;
        }
    }
}
