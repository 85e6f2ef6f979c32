package org.scmptcp.app.topology;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Streams;
import java.util.Set;
import java.util.function.Function;
import org.onosproject.mastership.MastershipService;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.onosproject.openflow.controller.Dpid;
import org.onosproject.openflow.controller.OpenFlowController;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.projectfloodlight.openflow.protocol.OFFactory;
import org.projectfloodlight.openflow.protocol.OFMessage;

/** The OpenFlow switches that are there, and that this node masters. Only a master may send a switch a request. */
public final class LocalSwitches {
    private final DeviceService devices;
    private final MastershipService mastership;
    private final OpenFlowController openFlow;

    public LocalSwitches(DeviceService devices, MastershipService mastership, OpenFlowController openFlow) {
        this.devices = devices;
        this.mastership = mastership;
        this.openFlow = openFlow;
    }

    public Set<DeviceId> ids() {
        return Streams.stream(devices.getAvailableDevices()).filter(TopologyReader::isOurs).map(Device::id)
                .filter(mastership::isLocalMaster).collect(toSet());
    }

    /** ONOS's provider takes up the answer. Another node's switch is left to its next poll. */
    public void request(DeviceId id, Function<OFFactory, OFMessage> request) {
        OpenFlowSwitch target = openFlow.getMasterSwitch(Dpid.dpid(id.uri()));
        if (target != null) {
            target.sendMsg(request.apply(target.factory()));
        }
    }
}
