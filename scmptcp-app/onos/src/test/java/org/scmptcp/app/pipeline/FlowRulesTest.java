package org.scmptcp.app.pipeline;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.onosproject.core.DefaultApplicationId;
import org.onosproject.net.flow.FlowId;
import org.onosproject.net.flow.FlowRule;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Tuple;

class FlowRulesTest {
    @Test
    void steeredRulesShareAnIdExactlyIfOnosTakesThemForOne() {
        FlowRules rules = new FlowRules(new DefaultApplicationId(7, "test"), 0);
        Map<FlowId, FlowRule> byId = new HashMap<>();
        Map<FlowRule, FlowId> byRule = new HashMap<>();
        Random random = new Random(1);
        // With two values for each field, every rule meets itself and those that differ in one field.
        for (int i = 0; i < 3000; i++) {
            int[] bits = random.ints(10, 1, 3).toArray();
            Tuple tuple = Tuple.of(bits[0], Address.parse("10.0.0." + bits[1]), bits[2],
                    Address.parse("10.0.0." + bits[3]), bits[4]);
            String device = "of:" + bits[5];
            FlowRule rule = rules.steered(
                    Rule.of(Port.of(device, bits[6]), bits[7], tuple, Port.of(device, bits[8]), bits[9], false, false));

            assertEquals(7, rule.appId());
            assertEquals(byId.computeIfAbsent(rule.id(), id -> rule), rule);
            assertEquals(byRule.computeIfAbsent(rule, FlowRule::id), rule.id());
        }
    }
}
