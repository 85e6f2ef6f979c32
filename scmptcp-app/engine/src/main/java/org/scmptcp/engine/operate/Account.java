package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.wire.Tuple;

/** Why a flow goes the way it does. */
@AutoValue
public abstract class Account {
    public abstract Tuple tuple();

    public abstract Optional<String> connectionId();

    public abstract String summary();

    public abstract Optional<PlainCause> plainCause();

    /** As recorded at their time, oldest first. */
    public abstract List<Step> steps();

    /** Empty while the flow has no rules. */
    public abstract Optional<Prospect> current();

    public abstract List<Prospect> alternatives();

    public static Account of(Tuple tuple, Optional<String> connectionId, String summary,
            Optional<PlainCause> plainCause, List<Step> steps, Optional<Prospect> current,
            List<Prospect> alternatives) {
        return new AutoValue_Account(tuple, connectionId, summary, plainCause, List.copyOf(steps), current,
                List.copyOf(alternatives));
    }
}
