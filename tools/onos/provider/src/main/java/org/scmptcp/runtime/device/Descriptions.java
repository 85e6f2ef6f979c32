package org.scmptcp.runtime.device;

import org.onlab.packet.ChassisId;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.DefaultAnnotations;
import org.onosproject.net.DeviceId;
import org.onosproject.net.Port;
import org.onosproject.net.device.DefaultDeviceDescription;
import org.onosproject.net.device.DefaultPortDescription;
import org.onosproject.net.device.DefaultPortStatistics;
import org.onosproject.net.device.DeviceDescription;
import org.onosproject.net.device.PortDescription;
import org.onosproject.net.device.PortStatistics;
import org.onosproject.openflow.controller.Dpid;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.projectfloodlight.openflow.protocol.OFPortConfig;
import org.projectfloodlight.openflow.protocol.OFPortDesc;
import org.projectfloodlight.openflow.protocol.OFPortFeatures;
import org.projectfloodlight.openflow.protocol.OFPortState;
import org.projectfloodlight.openflow.protocol.OFPortStatsEntry;
import org.scmptcp.runtime.OpenFlowIds;

/** Puts what a switch says about itself into ONOS's terms. */
final class Descriptions {
    private static final int KBPS_PER_MBPS = 1000;

    private Descriptions() {
    }

    static DeviceDescription device(OpenFlowSwitch sw) {
        String channel = sw.channelId();
        DefaultAnnotations annotations = DefaultAnnotations.builder()
                .set(AnnotationKeys.PROTOCOL, sw.factory().getVersion().toString())
                .set(AnnotationKeys.CHANNEL_ID, channel)
                .set(AnnotationKeys.MANAGEMENT_ADDRESS, channel.replaceFirst(":[0-9]+$", ""))
                .set(AnnotationKeys.DATAPATH_DESCRIPTION, sw.datapathDescription())
                .build();
        return new DefaultDeviceDescription(Dpid.uri(sw.getId()), sw.deviceType(), sw.manufacturerDescription(),
                sw.hardwareDescription(), sw.softwareDescription(), sw.serialNumber(), new ChassisId(sw.getId()),
                annotations);
    }

    static PortDescription port(OFPortDesc port) {
        boolean switchedOff = port.getConfig().contains(OFPortConfig.PORT_DOWN);
        return DefaultPortDescription.builder()
                .withPortNumber(OpenFlowIds.portNumber(port.getPortNo()))
                .isEnabled(!switchedOff && !port.getState().contains(OFPortState.LINK_DOWN))
                .type(port.getCurr().contains(OFPortFeatures.PF_FIBER) ? Port.Type.FIBER : Port.Type.COPPER)
                .portSpeed(port.getCurrSpeed() / KBPS_PER_MBPS)
                .annotations(DefaultAnnotations.builder()
                        .set(AnnotationKeys.PORT_NAME, port.getName())
                        .set(AnnotationKeys.PORT_MAC, port.getHwAddr().toString())
                        .set(AnnotationKeys.ADMIN_STATE, switchedOff ? "disabled" : "enabled")
                        .build())
                .build();
    }

    static PortStatistics counters(DeviceId device, OFPortStatsEntry entry) {
        return DefaultPortStatistics.builder()
                .setDeviceId(device)
                .setPort(OpenFlowIds.portNumber(entry.getPortNo()))
                .setBytesSent(entry.getTxBytes().getValue())
                .setPacketsSent(entry.getTxPackets().getValue())
                .setPacketsTxDropped(entry.getTxDropped().getValue())
                .setPacketsTxErrors(entry.getTxErrors().getValue())
                .setBytesReceived(entry.getRxBytes().getValue())
                .setPacketsReceived(entry.getRxPackets().getValue())
                .setPacketsRxDropped(entry.getRxDropped().getValue())
                .setPacketsRxErrors(entry.getRxErrors().getValue())
                .setDurationSec(entry.getDurationSec())
                .setDurationNano(entry.getDurationNsec())
                .setAnnotations(DefaultAnnotations.EMPTY)
                .build();
    }
}
