package org.scmptcp.app.install;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowRuleEvent;

/** The bytes that a flow rule has matched, in all. */
@AutoValue
public abstract class RuleCount {
    abstract long flowId();

    abstract long bytes();

    /** By the switch's clock. */
    abstract long ageMs();

    /** The reading that an event brings, if any. ONOS posts such an event only on the master of the rule's switch. */
    public static Optional<RuleCount> in(FlowRuleEvent event) {
        if (!(event.subject() instanceof FlowEntry)
                || event.type() != FlowRuleEvent.Type.RULE_UPDATED && event.type() != FlowRuleEvent.Type.RULE_ADDED) {
            return Optional.empty();
        }
        FlowEntry entry = (FlowEntry) event.subject();
        return Optional.of(
                new AutoValue_RuleCount(entry.id().value(), entry.bytes(), entry.life(TimeUnit.MILLISECONDS)));
    }
}
