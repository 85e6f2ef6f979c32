package org.scmptcp.app.install;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;
import static org.mockito.Mockito.when;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.onosproject.core.DefaultApplicationId;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleOperation;
import org.onosproject.net.flow.FlowRuleOperations;
import org.onosproject.net.flow.FlowRuleService;
import org.scmptcp.app.pipeline.SteeredRules;
import org.scmptcp.app.testing.Loops;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.Engine;

class TableProbeTest {
    private final SteeredRules rules = new SteeredRules(new DefaultApplicationId(7, "test"), 0);
    private final Engine engine = mock(Engine.class);

    /** Examines a failure across two switches, of which the second refuses the given kinds of operation. */
    private void examine(FlowRuleOperation.Type... refused) {
        Set<FlowRule> stored = new HashSet<>();
        FlowRuleService service = mock(FlowRuleService.class);
        doAnswer(call -> {
            FlowRuleOperations batch = call.getArgument(0);
            boolean accepted = true;
            for (FlowRuleOperation operation : batch.stages().get(0)) {
                if (operation.type() == FlowRuleOperation.Type.ADD) {
                    stored.add(operation.rule());
                } else {
                    stored.remove(operation.rule());
                }
                accepted &= operation.rule().deviceId().toString().equals("of:1")
                        || !List.of(refused).contains(operation.type());
            }
            if (accepted) {
                batch.callback().onSuccess(batch);
            } else {
                batch.callback().onError(batch);
            }
            return null;
        }).when(service).apply(any());
        DeviceService devices = mock(DeviceService.class);
        when(devices.isAvailable(any())).thenReturn(true);

        new TableProbe(rules, service, devices, Loops.immediate(engine))
                .examine(List.of(ruleAt("of:1"), ruleAt("of:2")));
        assertEquals(Set.of(), stored);
    }

    private FlowRule ruleAt(String switchId) {
        return rules.steered(Rig.entry(switchId, Rig.ends(1, 1000).tuple()));
    }

    @Test
    void switchThatRefusesOnlyToAddIsFull() {
        examine(FlowRuleOperation.Type.ADD);
        verify(engine).tableFull(0, "of:2");
        verifyNoMoreInteractions(engine);
    }

    @Test
    void switchThatFailsEverythingIsAwayAndNotFull() {
        examine(FlowRuleOperation.Type.ADD, FlowRuleOperation.Type.REMOVE);
        verifyNoMoreInteractions(engine);
    }

    @Test
    void ruleItselfIsBlamedIfAllHaveRoom() {
        examine();
        verify(engine).ruleRefused(0, List.of("of:1", "of:2"));
        verifyNoMoreInteractions(engine);
    }
}
