package org.scmptcp.runtime.flow;

import java.util.Map;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleOperation;
import org.onosproject.net.flow.FlowRuleProvider;
import org.onosproject.net.flow.FlowRuleProviderRegistry;
import org.onosproject.net.flow.FlowRuleProviderService;
import org.onosproject.net.flow.oldbatch.FlowRuleBatchOperation;
import org.onosproject.net.provider.AbstractProvider;
import org.onosproject.net.statistic.DefaultLoad;
import org.onosproject.openflow.controller.OpenFlowController;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.projectfloodlight.openflow.types.OFPort;
import org.projectfloodlight.openflow.types.TableId;
import org.scmptcp.runtime.OpenFlowIds;
import org.scmptcp.runtime.Poller;

/** Installs and removes flow rules, and polls them with their counters. */
@Component(immediate = true, service = {})
public final class RuleProvider extends AbstractProvider implements FlowRuleProvider {
    @Reference
    private FlowRuleProviderRegistry registry;
    @Reference
    private OpenFlowController controller;
    @Reference
    private ComponentConfigService settings;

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
        batches = new Batches(core);
        reports = new RuleReports(core);
        controller.addMessageListener(batches);
        controller.addEventListener(reports);
        poller = new Poller("flowPollFrequency", controller,
                factory -> factory.buildFlowStatsRequest().setTableId(TableId.ALL).setOutPort(OFPort.ANY).build());
        modified(properties);
    }

    @Modified
    void modified(Map<String, Object> properties) {
        // The core divides counter differences by this period to get a link's load.
        DefaultLoad.setPollInterval(poller.configure(properties));
    }

    @Deactivate
    void deactivate() {
        poller.close();
        controller.removeEventListener(reports);
        controller.removeMessageListener(batches);
        registry.unregister(this);
        settings.unregisterProperties(getClass(), false);
    }

    @Override
    @SuppressWarnings("deprecation")
    public void executeBatch(FlowRuleBatchOperation batch) {
        batches.execute(batch, controller.getSwitch(OpenFlowIds.dpid(batch.deviceId())));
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
                sw.sendMsg(Rules.write(operation, rule, sw.factory(), Batches.NO_BATCH));
            }
        }
    }
}
