package org.scmptcp.runtime.flow;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.onosproject.net.DeviceId;
import org.onosproject.net.driver.DriverService;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowRuleProviderService;
import org.onosproject.openflow.controller.Dpid;
import org.onosproject.openflow.controller.OpenFlowEventListener;
import org.projectfloodlight.openflow.protocol.OFFlowRemoved;
import org.projectfloodlight.openflow.protocol.OFFlowStatsEntry;
import org.projectfloodlight.openflow.protocol.OFFlowStatsReply;
import org.projectfloodlight.openflow.protocol.OFMessage;
import org.scmptcp.runtime.OpenFlowIds;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells ONOS's core which rules a switch holds and which it has removed. The controller calls this from a pool of
 * threads, away from the packets, and has already joined the parts of a long reply.
 */
final class RuleReports implements OpenFlowEventListener {
    private static final Logger LOG = LoggerFactory.getLogger(RuleReports.class);

    private final FlowRuleProviderService core;
    private final DriverService drivers;
    private final Set<Dpid> beingCompared = ConcurrentHashMap.newKeySet();

    RuleReports(FlowRuleProviderService core, DriverService drivers) {
        this.core = core;
        this.drivers = drivers;
    }

    @Override
    public void handleMessage(Dpid dpid, OFMessage message) {
        if (message instanceof OFFlowRemoved) {
            try {
                Extensions extensions = new Extensions(OpenFlowIds.device(dpid), drivers);
                core.flowRemoved(Rules.read((OFFlowRemoved) message, extensions));
            } catch (UnsupportedOperationException e) {
                LOG.debug("{} removed a rule that is not ours: {}", dpid, e.getMessage());
            }
        } else if (message instanceof OFFlowStatsReply && beingCompared.add(dpid)) {
            // A reading that overtakes the previous one is dropped, so that a slow core builds no backlog.
            try {
                report(OpenFlowIds.device(dpid), (OFFlowStatsReply) message);
            } finally {
                beingCompared.remove(dpid);
            }
        }
    }

    private void report(DeviceId device, OFFlowStatsReply reply) {
        Extensions extensions = new Extensions(device, drivers);
        List<FlowEntry> entries = new ArrayList<>();
        for (OFFlowStatsEntry entry : reply.getEntries()) {
            try {
                entries.add(Rules.read(entry, extensions));
            } catch (UnsupportedOperationException e) {
                LOG.debug("{} holds a rule that is not ours: {}", device, e.getMessage());
            }
        }
        core.pushFlowMetrics(device, entries);
    }
}
