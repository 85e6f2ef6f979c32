package org.scmptcp.app.topology;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.cfg.ConfigProperty;
import org.onosproject.mastership.MastershipService;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceEvent;
import org.onosproject.net.device.DeviceListener;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleEvent;
import org.onosproject.net.flow.FlowRuleListener;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.openflow.controller.Dpid;
import org.onosproject.openflow.controller.OpenFlowController;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.projectfloodlight.openflow.protocol.OFFactories;
import org.projectfloodlight.openflow.protocol.OFFlowStatsRequest;
import org.projectfloodlight.openflow.protocol.OFMessage;
import org.projectfloodlight.openflow.protocol.OFVersion;
import org.projectfloodlight.openflow.types.TableId;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.app.testing.FakeCluster;
import org.scmptcp.app.testing.Rig;

class StatisticsWatchdogTest {
    private static final DeviceId SWITCH = DeviceId.deviceId("of:0000000000000001");
    private static final FlowRule RULE = DefaultFlowRule.builder().forDevice(SWITCH).withCookie(1).withPriority(1)
            .withSelector(DefaultTrafficSelector.emptySelector()).makePermanent().build();

    private final DeviceService devices = mock(DeviceService.class);
    private final MastershipService mastership = mock(MastershipService.class);
    private final OpenFlowController openFlow = mock(OpenFlowController.class);
    private final FlowRuleService flowRules = mock(FlowRuleService.class);
    private final ComponentConfigService components = mock(ComponentConfigService.class);
    private final List<OFFlowStatsRequest> requests = new ArrayList<>();
    private Mode mode = Mode.ACTIVE;
    private final StatisticsWatchdog watch =
            new StatisticsWatchdog(new LocalSwitches(devices, mastership, openFlow), components, () -> mode);
    private FlowRuleListener ruleListener;
    private DeviceListener deviceListener;

    @BeforeEach
    void start() {
        OpenFlowSwitch target = mock(OpenFlowSwitch.class);
        when(target.factory()).thenReturn(OFFactories.getFactory(OFVersion.OF_13));
        doAnswer(call -> requests.add(call.getArgument(0))).when(target).sendMsg(any(OFMessage.class));
        when(openFlow.getMasterSwitch(new Dpid(1))).thenReturn(target);
        doAnswer(call -> ruleListener = call.getArgument(0)).when(flowRules).addListener(any());
        doAnswer(call -> deviceListener = call.getArgument(0)).when(devices).addListener(any());
        when(components.getComponentNames()).thenReturn(Set.of("provider"));
        pollRulesEvery(2);
        FakeCluster.master(devices, mastership, SWITCH);
        watch.start(Rig.lifetime(), flowRules, devices);
    }

    private void pollRulesEvery(int seconds) {
        when(components.getProperties("provider")).thenReturn(Set.of(ConfigProperty.defineProperty(
                "flowPollFrequency", ConfigProperty.Type.INTEGER, Integer.toString(seconds), "")));
    }

    /** The ports are read each second, and the rules in those seconds that the test passes. */
    private void pass(int seconds, IntPredicate rulesAreRead) {
        for (int second = 0; second < seconds; second++) {
            watch.review();
            deviceListener.event(new DeviceEvent(DeviceEvent.Type.PORT_STATS_UPDATED, devices.getDevice(SWITCH)));
            if (rulesAreRead.test(second)) {
                ruleListener.event(new FlowRuleEvent(FlowRuleEvent.Type.RULE_UPDATED, RULE));
            }
        }
    }

    @Test
    void nothingIsAskedWhileOnosPolls() {
        pass(60, second -> second % 2 == 0);
        assertEquals(List.of(List.of(), List.of()), List.of(requests, watch.warnings()));
    }

    @Test
    void duringAPauseAllRulesAreAskedForASecondAfterEachPollWasDue() {
        List<OFFlowStatsRequest> answered = new ArrayList<>();
        pass(60, second -> !requests.isEmpty() && answered.add(requests.remove(0)));
        assertEquals(20, answered.size());
        assertEquals(TableId.ALL, answered.get(0).getTableId());
        assertTrue(Iterables.isEmpty(answered.get(0).getMatch().getMatchFields()));
        assertEquals(List.of(), watch.warnings());
    }

    @Test
    void aSwitchThatDoesNotAnswerIsSeldomAskedAndIsNamed() {
        pass(24, second -> false);
        assertEquals(2, requests.size());
        assertTrue(Iterables.getOnlyElement(watch.warnings()).problem()
                .contains("rules of 1 switch, such as " + SWITCH));

        pass(2, second -> true);
        assertEquals(List.of(), watch.warnings());
    }

    @Test
    void pollsThatAreSwitchedOffAreNotMadeUpFor() {
        pollRulesEvery(0);
        pass(60, second -> false);
        assertEquals(List.of(), requests);
        assertEquals("staleCounters", Iterables.getOnlyElement(watch.warnings()).kind());
    }

    @Test
    void inTheModeObserveOnlyThePortsMatter() {
        mode = Mode.OBSERVE;
        IntStream.range(0, 60).forEach(second -> watch.review());
        assertEquals(List.of(), requests);
        assertTrue(Iterables.getOnlyElement(watch.warnings()).problem().contains("ports of 1 switch"));
    }
}
