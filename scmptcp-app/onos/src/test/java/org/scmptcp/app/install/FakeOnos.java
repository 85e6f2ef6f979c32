package org.scmptcp.app.install;

import static java.util.stream.Collectors.toList;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.onosproject.core.ApplicationId;
import org.onosproject.core.DefaultApplicationId;
import org.onosproject.net.DeviceId;
import org.onosproject.net.flow.DefaultFlowEntry;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleOperation;
import org.onosproject.net.flow.FlowRuleOperations;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.meter.DefaultMeter;
import org.onosproject.net.meter.Meter;
import org.onosproject.net.meter.MeterCellId;
import org.onosproject.net.meter.MeterId;
import org.onosproject.net.meter.MeterRequest;
import org.onosproject.net.meter.MeterService;
import org.onosproject.net.meter.MeterState;
import org.scmptcp.app.driver.OvsDriver;
import org.scmptcp.app.pipeline.FakeSwitch;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Port;

/** A term's standing rules on ONOS's rule and meter services, with switches that answer at once. */
public final class FakeOnos implements StandingRules.Owner {
    public static final ApplicationId APP = new DefaultApplicationId(7, "test");

    public final FlowRuleService service = mock(FlowRuleService.class);
    public final OvsDriver driver = mock(OvsDriver.class);
    final MeterService meterService = mock(MeterService.class);
    final List<DefaultMeter> storedMeters = new ArrayList<>();
    /** Each operation, in the order of their batches. */
    final List<FlowRuleOperation> done = new ArrayList<>();
    final List<SwitchSetup> confirmed = new ArrayList<>();
    final List<FlowRule> reported = new ArrayList<>();
    final Set<DeviceId> away = new HashSet<>();
    /** The batches that a switch which hangs has been sent. */
    final Map<DeviceId, List<FlowRuleOperations>> hanging = new HashMap<>();
    Predicate<FlowRule> refuses = rule -> false;
    Runnable afterEachOperation = () -> { };
    boolean served = true;
    public boolean behind;
    boolean answersPolls = true;
    Meters meters;
    public StandingRules rules;

    private final Map<DeviceId, FakeSwitch> switches = new HashMap<>();
    private long nowMs;
    private long lastMeter;

    public FakeOnos() {
        doAnswer(call -> apply(call.getArgument(0))).when(service).apply(any());
        when(service.getFlowEntries(any())).thenAnswer(call -> at(call.getArgument(0).toString()).rules.values()
                .stream().map(rule -> new DefaultFlowEntry(rule, FlowEntry.FlowEntryState.ADDED)).collect(toList()));
        when(meterService.getAllMeters()).thenAnswer(call -> List.copyOf(storedMeters));
        when(meterService.submit(any())).thenAnswer(call -> store(call.getArgument(0)));
        doAnswer(call -> storedMeters.removeIf(meter -> meter.meterCellId().equals(call.getArgument(1))))
                .when(meterService).withdraw(any(), any(MeterCellId.class));
        beginTerm();
    }

    public static Port port(int switchNumber, int number) {
        return Port.of("of:" + switchNumber, number);
    }

    /** For frames without a label. */
    public static PlainRule plain(Port outPort, int turn) {
        return PlainRule.of(PlainRule.Takes.UNLABELLED, 1, Optional.empty(), outPort, turn);
    }

    /** Hosts at the ports 1 and 2, the tree at 3, and a blocked link at 4. */
    public static SwitchSetup.Builder setup(int number) {
        return SwitchSetup.builder().switchId("of:" + number).hostPorts(Set.of(port(number, 1), port(number, 2)))
                .treePorts(Set.of(port(number, 3))).blockedPorts(Set.of(port(number, 4))).copiesFloods(false).edge(true)
                .alphabet(Alphabet.of(List.of(3L, 4L), Set.of(3L, 4L)))
                .vlans(Map.of()).scope(Settings.DEFAULTS.scope()).portRate(5000);
    }

    public FakeSwitch at(String switchId) {
        return switches.computeIfAbsent(DeviceId.deviceId(switchId), key -> new FakeSwitch());
    }

    void beginTerm() {
        meters = new Meters(APP, meterService, this::mayChange, device -> pollMeters(), () -> nowMs);
        rules = new StandingRules(APP, service, driver, meters, this, () -> nowMs);
        switches.keySet().forEach(rules::audit);
    }

    public void run(long forMs) {
        for (long untilMs = nowMs + forMs; nowMs < untilMs; nowMs += 250) {
            rules.step();
            meters.step();
        }
    }

    private void pollMeters() {
        for (DefaultMeter meter : answersPolls ? storedMeters : List.<DefaultMeter>of()) {
            meter.setState(MeterState.ADDED);
            meter.setLife(meter.life() + 1);
        }
    }

    private Meter store(MeterRequest request) {
        DefaultMeter meter = (DefaultMeter) DefaultMeter.builder().forDevice(request.deviceId())
                .fromApp(request.appId()).withCellId(MeterId.meterId(++lastMeter)).withBands(request.bands()).build();
        meter.setState(MeterState.PENDING_ADD);
        storedMeters.add(meter);
        return meter;
    }

    private Object apply(FlowRuleOperations batch) {
        DeviceId device = batch.stages().get(0).iterator().next().rule().deviceId();
        if (hanging.containsKey(device)) {
            return hanging.get(device).add(batch);
        }
        FlowRuleOperations.Builder failed = FlowRuleOperations.builder();
        for (FlowRuleOperation operation : Iterables.getOnlyElement(batch.stages())) {
            FlowRule rule = operation.rule();
            Map<FlowRule, FlowRule> table = at(rule.deviceId().toString()).rules;
            done.add(operation);
            if (operation.type() == FlowRuleOperation.Type.REMOVE) {
                table.remove(rule);
            } else if (refuses.test(rule)) {
                failed.add(rule);
            } else {
                table.put(rule, rule);
            }
            afterEachOperation.run();
        }
        FlowRuleOperations refused = failed.build();
        if (refused.stages().isEmpty()) {
            batch.callback().onSuccess(batch);
        } else {
            batch.callback().onError(refused);
        }
        return null;
    }

    @Override
    public void wake() {
        // The test takes each step.
    }

    @Override
    public boolean mayChange(DeviceId device) {
        return !away.contains(device);
    }

    @Override
    public boolean isServed(DeviceId device) {
        return served;
    }

    @Override
    public boolean isBehind() {
        return behind;
    }

    @Override
    public void confirmed(SwitchSetup setup) {
        confirmed.add(setup);
    }

    @Override
    public void refused(List<FlowRule> refused) {
        reported.addAll(refused);
    }
}
