package org.scmptcp.runtime.flow;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.net.driver.DriverService;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleOperation;
import org.onosproject.net.flow.FlowRuleProvider;
import org.onosproject.net.flow.FlowRuleProviderRegistry;
import org.onosproject.net.flow.FlowRuleProviderService;
import org.onosproject.net.flow.oldbatch.FlowRuleBatchOperation;
import org.onosproject.net.provider.AbstractProvider;
import org.onosproject.net.statistic.DefaultLoad;
import org.onosproject.openflow.controller.Dpid;
import org.onosproject.openflow.controller.OpenFlowController;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.onosproject.openflow.controller.OpenFlowSwitchListener;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.projectfloodlight.openflow.types.OFPort;
import org.projectfloodlight.openflow.types.TableId;
import org.scmptcp.runtime.OpenFlowIds;
import org.scmptcp.runtime.Poller;
import org.scmptcp.runtime.SwitchPresence;
import org.scmptcp.runtime.Workers;

/** Installs and removes flow rules, and polls them with their counters. */
@Component(immediate = true, service = {})
public final class RuleProvider extends AbstractProvider implements FlowRuleProvider {
    @Reference
    private FlowRuleProviderRegistry registry;
    @Reference
    private OpenFlowController controller;
    @Reference
    private ComponentConfigService settings;
    @Reference
    private DriverService drivers;

    private final Map<Dpid, PollPause> pauses = new ConcurrentHashMap<>();
    private final OpenFlowSwitchListener switches = new SwitchPresence(this::added, pauses::remove);
    private final ScheduledExecutorService clock = Workers.timer("poll-pauses");
    private volatile Batches batches;
    private RuleReports reports;
    private Poller poller;

    public RuleProvider() {
        super(OpenFlowIds.PROVIDER);
    }

    @Activate
    void activate(Map<String, Object> properties) {
        settings.registerProperties(getClass());
        FlowRuleProviderService core = registry.register(this);
        batches = new Batches(core, drivers);
        reports = new RuleReports(core, drivers);
        controller.addMessageListener(batches);
        controller.addEventListener(reports);
        controller.addListener(switches);
        controller.getSwitches().forEach(sw -> added(sw.getDpid()));
        clock.scheduleWithFixedDelay(() -> pauses.values().forEach(PollPause::tick), 1, 1, TimeUnit.SECONDS);
        poller = new Poller("flowPollFrequency", Poller.DEFAULT_PERIOD_S, controller, this::poll);
        modified(properties);
    }

    @Modified
    void modified(Map<String, Object> properties) {
        poller.configure(properties);
        // The core divides counter differences by this period to get a link's load.
        DefaultLoad.setPollInterval(poller.periodS());
    }

    @Deactivate
    void deactivate() {
        poller.close();
        clock.shutdownNow();
        controller.removeListener(switches);
        controller.removeEventListener(reports);
        controller.removeMessageListener(batches);
        registry.unregister(this);
        settings.unregisterProperties(getClass(), false);
    }

    @Override
    @SuppressWarnings("deprecation")
    public void executeBatch(FlowRuleBatchOperation batch) {
        Dpid dpid = OpenFlowIds.dpid(batch.deviceId());
        batches.execute(batch, controller.getSwitch(dpid));
        count(dpid, batch.size() + 1);
    }

    /** The core calls this to repair a switch, and marks a rule FAILED if it turns out to be unsupported. */
    @Override
    public void applyFlowRule(FlowRule... rules) {
        send(FlowRuleOperation.Type.ADD, rules);
    }

    @Override
    public void removeFlowRule(FlowRule... rules) {
        send(FlowRuleOperation.Type.REMOVE, rules);
    }

    private void send(FlowRuleOperation.Type operation, FlowRule... rules) {
        for (FlowRule rule : rules) {
            OpenFlowSwitch sw = controller.getSwitch(OpenFlowIds.dpid(rule.deviceId()));
            if (sw != null) {
                Extensions extensions = new Extensions(rule.deviceId(), drivers);
                sw.sendMsg(Rules.write(operation, rule, sw.factory(), Batches.NO_BATCH, extensions));
                count(sw.getDpid(), 1);
            }
        }
    }

    private void added(Dpid dpid) {
        pauses.put(dpid, new PollPause());
    }

    private void count(Dpid dpid, int messages) {
        Optional.ofNullable(pauses.get(dpid)).ifPresent(pause -> pause.sent(messages));
    }

    private void poll(OpenFlowSwitch sw) {
        PollPause pause = pauses.get(sw.getDpid());
        if (pause != null && pause.allowsPoll(poller.periodS())) {
            sw.sendMsg(sw.factory().buildFlowStatsRequest().setTableId(TableId.ALL).setOutPort(OFPort.ANY).build());
        }
    }
}
