package org.scmptcp.runtime.device;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.net.DeviceId;
import org.onosproject.net.MastershipRole;
import org.onosproject.net.PortNumber;
import org.onosproject.net.device.DeviceProvider;
import org.onosproject.net.device.DeviceProviderRegistry;
import org.onosproject.net.provider.AbstractProvider;
import org.onosproject.openflow.controller.OpenFlowController;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.projectfloodlight.openflow.protocol.OFPortConfig;
import org.projectfloodlight.openflow.types.OFPort;
import org.scmptcp.runtime.OpenFlowIds;
import org.scmptcp.runtime.Poller;

/** Provides OpenFlow 1.3 switches as devices, with their ports and port counters. */
@Component(immediate = true, service = {})
public final class SwitchProvider extends AbstractProvider implements DeviceProvider {
    @Reference
    private DeviceProviderRegistry registry;
    @Reference
    private OpenFlowController controller;
    @Reference
    private ComponentConfigService settings;

    private SwitchEvents events;
    private Poller poller;

    public SwitchProvider() {
        super(OpenFlowIds.PROVIDER);
    }

    @Activate
    void activate(Map<String, Object> properties) {
        settings.registerProperties(getClass());
        events = new SwitchEvents(controller, registry.register(this));
        controller.addListener(events);
        controller.addMessageListener(events);
        controller.getSwitches().forEach(sw -> events.switchAdded(sw.getDpid()));
        poller = new Poller("portStatsPollFrequency", Poller.DEFAULT_PERIOD_S, controller,
                sw -> sw.sendMsg(sw.factory().buildPortStatsRequest().setPortNo(OFPort.ANY).build()));
        modified(properties);
    }

    @Modified
    void modified(Map<String, Object> properties) {
        poller.configure(properties);
    }

    @Deactivate
    void deactivate() {
        poller.close();
        controller.removeMessageListener(events);
        controller.removeListener(events);
        registry.unregister(this);
        settings.unregisterProperties(getClass(), false);
    }

    @Override
    public boolean isReachable(DeviceId device) {
        return connected(device).isPresent();
    }

    @Override
    public void roleChanged(DeviceId device, MastershipRole role) {
        controller.setRole(OpenFlowIds.dpid(device), SwitchEvents.ROLES.inverse().get(role));
    }

    @Override
    public void triggerProbe(DeviceId device) {
        connected(device).ifPresent(sw -> sw.sendMsg(sw.factory().buildPortDescStatsRequest().build()));
    }

    @Override
    public void triggerDisconnect(DeviceId device) {
        connected(device).ifPresent(sw -> {
            events.switchRemoved(sw.getDpid());
            sw.disconnectSwitch();
        });
    }

    @Override
    public void changePortState(DeviceId device, PortNumber number, boolean enable) {
        connected(device).ifPresent(sw -> sw.getPorts().stream()
                .filter(port -> port.getPortNo().equals(OpenFlowIds.ofPort(number)))
                .forEach(port -> sw.sendMsg(sw.factory().buildPortMod()
                        .setPortNo(port.getPortNo())
                        .setHwAddr(port.getHwAddr())
                        .setMask(Set.of(OFPortConfig.PORT_DOWN))
                        .setConfig(enable ? Set.of() : Set.of(OFPortConfig.PORT_DOWN))
                        .build())));
    }

    private Optional<OpenFlowSwitch> connected(DeviceId device) {
        return Optional.ofNullable(controller.getSwitch(OpenFlowIds.dpid(device))).filter(OpenFlowSwitch::isConnected);
    }
}
