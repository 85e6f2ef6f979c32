package org.scmptcp.runtime.device;

import com.google.common.collect.BiMap;
import com.google.common.collect.ImmutableBiMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.onosproject.net.DeviceId;
import org.onosproject.net.MastershipRole;
import org.onosproject.net.device.DefaultPortDescription;
import org.onosproject.net.device.DeviceProviderService;
import org.onosproject.net.device.PortDescription;
import org.onosproject.net.device.PortStatistics;
import org.onosproject.openflow.controller.Dpid;
import org.onosproject.openflow.controller.OpenFlowController;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.onosproject.openflow.controller.OpenFlowSwitchListener;
import org.onosproject.openflow.controller.RoleState;
import org.projectfloodlight.openflow.protocol.OFMessage;
import org.projectfloodlight.openflow.protocol.OFPortReason;
import org.projectfloodlight.openflow.protocol.OFPortStatsEntry;
import org.projectfloodlight.openflow.protocol.OFPortStatsReply;
import org.projectfloodlight.openflow.protocol.OFPortStatus;
import org.projectfloodlight.openflow.protocol.OFStatsReplyFlags;
import org.projectfloodlight.openflow.protocol.OFVersion;
import org.scmptcp.runtime.IncomingMessages;
import org.scmptcp.runtime.OpenFlowIds;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells ONOS's core what happens to the switches and their ports. */
final class SwitchEvents implements OpenFlowSwitchListener, IncomingMessages {
    static final BiMap<RoleState, MastershipRole> ROLES = ImmutableBiMap.of(
            RoleState.MASTER, MastershipRole.MASTER,
            RoleState.EQUAL, MastershipRole.STANDBY,
            RoleState.SLAVE, MastershipRole.NONE);
    private static final int MAX_PORTS = 65_536;
    private static final Logger LOG = LoggerFactory.getLogger(SwitchEvents.class);

    private final OpenFlowController controller;
    private final DeviceProviderService core;
    private final Set<Dpid> admitted = ConcurrentHashMap.newKeySet();
    /** The parts of a reply that have come so far, by port number. */
    private final Map<Dpid, Map<Integer, PortStatistics>> partialCounters = new ConcurrentHashMap<>();

    SwitchEvents(OpenFlowController controller, DeviceProviderService core) {
        this.controller = controller;
        this.core = core;
    }

    @Override
    public void switchAdded(Dpid dpid) {
        OpenFlowSwitch sw = controller.getSwitch(dpid);
        if (sw == null) {
            return;
        }
        if (sw.factory().getVersion() != OFVersion.OF_13) {
            LOG.warn("Ignoring switch {}: it speaks {}, and the bundled ONOS needs OpenFlow 1.3. On Open vSwitch, "
                    + "run: ovs-vsctl set bridge NAME protocols=OpenFlow13", dpid, sw.factory().getVersion());
            return;
        }
        admitted.add(dpid);
        core.deviceConnected(OpenFlowIds.device(dpid), Descriptions.device(sw));
        switchChanged(dpid);
        // Electing a master takes a while, and the switch may have left meanwhile.
        if (controller.getSwitch(dpid) == null) {
            admitted.remove(dpid);
            core.deviceDisconnected(OpenFlowIds.device(dpid));
        }
    }

    @Override
    public void switchRemoved(Dpid dpid) {
        partialCounters.remove(dpid);
        if (admitted.remove(dpid)) {
            core.deviceDisconnected(OpenFlowIds.device(dpid));
        }
    }

    @Override
    public void switchChanged(Dpid dpid) {
        OpenFlowSwitch sw = controller.getSwitch(dpid);
        if (sw != null && admitted.contains(dpid)) {
            List<PortDescription> ports = sw.getPorts().stream().map(Descriptions::port).collect(Collectors.toList());
            core.updatePorts(OpenFlowIds.device(dpid), ports);
        }
    }

    @Override
    public void portChanged(Dpid dpid, OFPortStatus status) {
        if (!admitted.contains(dpid)) {
            return;
        }
        PortDescription port = Descriptions.port(status.getDesc());
        if (status.getReason() == OFPortReason.DELETE) {
            core.deletePort(OpenFlowIds.device(dpid), DefaultPortDescription.builder(port).isEnabled(false).build());
        } else {
            core.portStatusChanged(OpenFlowIds.device(dpid), port);
        }
    }

    @Override
    public void receivedRoleReply(Dpid dpid, RoleState requested, RoleState response) {
        core.receivedRoleReply(OpenFlowIds.device(dpid), ROLES.get(requested), ROLES.get(response));
    }

    @Override
    public void handleIncomingMessage(Dpid dpid, OFMessage message) {
        if (!(message instanceof OFPortStatsReply)) {
            return;
        }
        OFPortStatsReply reply = (OFPortStatsReply) message;
        DeviceId device = OpenFlowIds.device(dpid);
        Map<Integer, PortStatistics> counters = partialCounters.computeIfAbsent(dpid, key -> new HashMap<>());
        for (OFPortStatsEntry entry : reply.getEntries()) {
            int number = entry.getPortNo().getPortNumber();
            if (number >= 0 && counters.size() < MAX_PORTS) {
                counters.put(number, Descriptions.counters(device, entry));
            }
        }
        if (!reply.getFlags().contains(OFStatsReplyFlags.REPLY_MORE)) {
            partialCounters.remove(dpid);
            core.updatePortStatistics(device, counters.values());
        }
    }
}
