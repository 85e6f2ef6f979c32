package org.scmptcp.app;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Streams;
import java.util.Set;
import org.onosproject.app.ApplicationService;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.cluster.ClusterMetadataService;
import org.onosproject.cluster.ClusterService;
import org.onosproject.cluster.LeadershipService;
import org.onosproject.core.CoreService;
import org.onosproject.mastership.MastershipService;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.config.NetworkConfigRegistry;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.driver.DriverAdminService;
import org.onosproject.net.driver.DriverService;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.host.HostService;
import org.onosproject.net.intent.IntentService;
import org.onosproject.net.link.LinkService;
import org.onosproject.net.meter.MeterService;
import org.onosproject.net.packet.PacketService;
import org.onosproject.net.packet.PacketStore;
import org.onosproject.openflow.controller.OpenFlowController;
import org.onosproject.store.cluster.messaging.ClusterCommunicationService;
import org.onosproject.store.service.StorageService;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The services of ONOS that the application uses. */
@Component(immediate = true, service = Onos.class)
public class Onos {
    @Reference
    protected CoreService core;
    @Reference
    protected ApplicationService applications;
    @Reference
    protected ClusterService cluster;
    @Reference
    protected ClusterMetadataService metadata;
    @Reference
    protected LeadershipService leadership;
    @Reference
    protected MastershipService mastership;
    @Reference
    protected ClusterCommunicationService messages;
    @Reference
    protected StorageService storage;
    @Reference
    protected ComponentConfigService components;
    @Reference
    protected NetworkConfigService configs;
    @Reference
    protected NetworkConfigRegistry configRegistry;
    @Reference
    protected DeviceService devices;
    @Reference
    protected LinkService links;
    @Reference
    protected HostService hosts;
    @Reference
    protected PacketService packets;
    @Reference
    protected PacketStore packetStore;
    @Reference
    protected FlowRuleService flowRules;
    @Reference
    protected IntentService intents;
    @Reference
    protected MeterService meters;
    @Reference
    protected DriverService drivers;
    @Reference
    protected DriverAdminService driverRegistry;
    @Reference
    protected OpenFlowController openFlow;

    /** The OpenFlow switches that are there, and that this node masters. */
    Set<DeviceId> masteredSwitches() {
        return Streams.stream(devices.getAvailableDevices()).filter(TopologyReader::isOurs).map(Device::id)
                .filter(mastership::isLocalMaster).collect(toSet());
    }
}
