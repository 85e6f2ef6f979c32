package org.scmptcp.runtime;

import org.onlab.packet.MacAddress;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.provider.ProviderId;
import org.onosproject.openflow.controller.Dpid;
import org.projectfloodlight.openflow.types.OFPort;

/** Converts between ONOS's and OpenFlow's names for switches, ports and hosts. */
public final class OpenFlowIds {
    /** ONOS picks a device's provider by the scheme of its id. */
    public static final ProviderId PROVIDER = new ProviderId("of", "org.scmptcp.runtime");

    private OpenFlowIds() {
    }

    public static DeviceId device(Dpid dpid) {
        return DeviceId.deviceId(Dpid.uri(dpid));
    }

    public static Dpid dpid(DeviceId device) {
        return Dpid.dpid(device.uri());
    }

    /** Reserved ports such as CONTROLLER are small negative numbers on both sides. */
    public static PortNumber portNumber(OFPort port) {
        return PortNumber.portNumber(port.getPortNumber());
    }

    public static OFPort ofPort(PortNumber port) {
        return OFPort.of((int) port.toLong());
    }

    public static MacAddress mac(org.projectfloodlight.openflow.types.MacAddress mac) {
        return MacAddress.valueOf(mac.getLong());
    }

    public static org.projectfloodlight.openflow.types.MacAddress ofMac(MacAddress mac) {
        return org.projectfloodlight.openflow.types.MacAddress.of(mac.toLong());
    }
}
