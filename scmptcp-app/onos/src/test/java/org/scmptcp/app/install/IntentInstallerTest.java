package org.scmptcp.app.install;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockStatic;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;
import static org.mockito.Mockito.when;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mockito.ArgumentCaptor;
import org.mockito.MockedStatic;
import org.onosproject.core.ApplicationId;
import org.onosproject.core.DefaultApplicationId;
import org.onosproject.core.IdGenerator;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.intent.Intent;
import org.onosproject.net.intent.IntentEvent;
import org.onosproject.net.intent.IntentListener;
import org.onosproject.net.intent.IntentService;
import org.onosproject.net.intent.IntentState;
import org.onosproject.net.intent.Key;
import org.scmptcp.app.pipeline.SteeredRules;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.app.testing.Loops;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Rule;

class IntentInstallerTest {
    private static final ApplicationId APP = new DefaultApplicationId(7, "test");
    private static final Rule RULE = Rig.entry("of:1", Rig.ends(1, 1000).tuple());

    private final IdGenerator ids = new AtomicLong()::incrementAndGet;
    private final Engine engine = mock(Engine.class);
    private final IntentService intents = mock(IntentService.class);
    private final FlowRuleService rules = mock(FlowRuleService.class);
    private final IntentInstaller installer =
            new IntentInstaller(APP, new SteeredRules(APP, 0), intents, rules,
                    mock(DeviceService.class), Loops.immediate(engine));
    private final ArgumentCaptor<IntentListener> listener = ArgumentCaptor.forClass(IntentListener.class);
    private final ArgumentCaptor<Intent> intent = ArgumentCaptor.forClass(Intent.class);

    @BeforeEach
    void install() {
        Intent.bindIdGenerator(ids);
        installer.start(Rig.lifetime());
        installer.install(5, List.of(RULE));
        verify(intents).addListener(listener.capture());
        verify(intents).submit(intent.capture());
    }

    @AfterEach
    void unbind() {
        Intent.unbindIdGenerator(ids);
    }

    private void reach(IntentEvent.Type type) {
        listener.getValue().event(new IntentEvent(type, intent.getValue()));
    }

    @Test
    void orphansGoAndOurOwnRulesStay() {
        FlowRule own = new SteeredRules(APP, 0).steered(RULE);
        FlowRule orphan = new SteeredRules(APP, 0).steered(Rig.entry("of:1", RULE.tuple().reversed()));
        assertFalse(installer.removeOrphans(List.of(), List.of(own)));
        when(intents.getIntentState(Key.of("old", APP))).thenReturn(IntentState.INSTALLED);

        assertTrue(installer.removeOrphans(List.of("old"), List.of(own, orphan)));
        verify(rules).removeFlowRules(orphan);
        verify(intents).withdraw(intent.capture());
        assertEquals(Key.of("old", APP), intent.getValue().key());
        reach(IntentEvent.Type.WITHDRAWN);
        assertFalse(installer.removeOrphans(List.of(), List.of(own)));
    }

    @Test
    void withdrawsOnlyAfterInstallingAndPurgesOnlyAfterWithdrawing() {
        installer.remove(5);
        verify(intents, never()).withdraw(any());

        reach(IntentEvent.Type.INSTALLED);
        verify(intents).withdraw(intent.getValue());
        verify(intents, never()).purge(any());
        verifyNoInteractions(engine);

        reach(IntentEvent.Type.WITHDRAWN);
        verify(intents).purge(intent.getValue());
        verify(engine).rulesRemoved(0, 5);
    }

    @Test
    void aSuccessorLeavesOldIntentsUntilItsEngineRemovesThem() {
        when(intents.getIntents()).thenReturn(List.of(intent.getValue()));
        when(intents.getIntentState(any())).thenReturn(IntentState.INSTALLED);
        IntentInstaller successor = new IntentInstaller(APP, new SteeredRules(APP, 0), intents,
                mock(FlowRuleService.class), mock(DeviceService.class), Loops.immediate(engine));

        assertEquals(List.of(OldRules.of(-1, RULE.tuple(), RULE.role(), RULE.priority())),
                successor.start(Rig.lifetime()));
        verify(intents, never()).withdraw(any());
        successor.remove(-1);
        verify(intents).withdraw(intent.getValue());
        successor.remove(-2);
        verify(engine).rulesRemoved(0, -2);
    }

    /** Returns the intent that was replaced. */
    private Intent replace() {
        Intent old = intent.getValue();
        reach(IntentEvent.Type.INSTALLED);
        installer.replace(5, 6, List.of(Rig.entry("of:1", RULE.tuple().reversed())));
        verify(intents, times(2)).submit(intent.capture());
        assertEquals(old.key(), intent.getValue().key());
        return old;
    }

    @Test
    void aReplacedSetIsGoneOnceItsSuccessorIsInstalled() {
        listener.getValue().event(new IntentEvent(IntentEvent.Type.INSTALLED, replace()));
        verify(engine, never()).rulesInstalled(0, 6);
        verify(engine, never()).rulesRemoved(0, 5);

        reach(IntentEvent.Type.INSTALLED);
        verify(engine).rulesInstalled(0, 6);
        verify(engine).rulesRemoved(0, 5);
        verify(intents, never()).withdraw(any());
    }

    @Test
    void aReplacedSetKeepsItsPriorityUntilAFailedSuccessorIsWithdrawn() {
        replace();
        reach(IntentEvent.Type.CORRUPT);
        verify(engine).rulesFailed(0, 6);
        installer.remove(6);
        verify(engine, never()).rulesRemoved(0, 5);

        reach(IntentEvent.Type.WITHDRAWN);
        verify(engine).rulesRemoved(0, 5);
        verify(engine).rulesRemoved(0, 6);
    }

    @Test
    void anEarlierTermsEqualRuleIsAnOrphan() {
        FlowRule earlier = new SteeredRules(APP, 1).steered(RULE);
        assertTrue(installer.removeOrphans(List.of(), List.of(earlier)));
        verify(rules).removeFlowRules(earlier);
    }

    /** Each look at the intents takes 6 s, and finds one fewer until the last has gone or so many are stuck. */
    @ParameterizedTest
    @CsvSource({"0, 7", "3, 6"})
    void aDeactivationWaitsForAsLongAsTheIntentsBecomeFewer(int stuck, int expectedLooks) {
        AtomicInteger looks = new AtomicInteger();
        when(intents.getIntents()).thenAnswer(
                call -> Collections.nCopies(Math.max(stuck, 7 - looks.incrementAndGet()), intent.getValue()));
        try (MockedStatic<Time> time = mockStatic(Time.class)) {
            time.when(Time::nowMs).thenAnswer(call -> 6000L * looks.get());
            installer.clear();
        }
        assertEquals(expectedLooks, looks.get());
    }

    @Test
    void reportsRulesThatASwitchRefused() {
        reach(IntentEvent.Type.CORRUPT);
        verify(engine).rulesFailed(0, 5);
    }

    @Test
    void reportsAnIntentThatSomeoneElseWithdrew() {
        reach(IntentEvent.Type.INSTALLED);
        reach(IntentEvent.Type.WITHDRAWN);

        verify(engine).rulesInstalled(0, 5);
        verify(engine).rulesFailed(0, 5);
        verify(engine).rulesRemoved(0, 5);
    }
}
