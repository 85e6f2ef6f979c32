package org.scmptcp.runtime.meter;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.net.DeviceId;
import org.onosproject.net.meter.Meter;
import org.onosproject.net.meter.MeterFailReason;
import org.onosproject.net.meter.MeterOperation;
import org.onosproject.net.meter.MeterOperations;
import org.onosproject.net.meter.MeterProvider;
import org.onosproject.net.meter.MeterProviderRegistry;
import org.onosproject.net.meter.MeterProviderService;
import org.onosproject.net.provider.AbstractProvider;
import org.onosproject.openflow.controller.Dpid;
import org.onosproject.openflow.controller.OpenFlowController;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.onosproject.openflow.controller.OpenFlowSwitchListener;
import org.onosproject.openflow.controller.RoleState;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.projectfloodlight.openflow.protocol.OFMessage;
import org.projectfloodlight.openflow.protocol.OFMeterMod;
import org.projectfloodlight.openflow.protocol.OFMeterStatsReply;
import org.projectfloodlight.openflow.protocol.OFStatsReplyFlags;
import org.projectfloodlight.openflow.protocol.errormsg.OFMeterModFailedErrorMsg;
import org.scmptcp.runtime.IncomingMessages;
import org.scmptcp.runtime.OpenFlowIds;
import org.scmptcp.runtime.Poller;
import org.scmptcp.runtime.SwitchPresence;
import org.scmptcp.runtime.Workers;

/** Installs and removes meters. As on stock ONOS, only a poll confirms either. */
@Component(immediate = true, service = {})
public final class SwitchMeterProvider extends AbstractProvider implements MeterProvider {
    private static final int DEFAULT_PERIOD_S = 10;
    private static final int FIRST_POLL_S = 1;
    private static final long ALL_METERS = 0xffff_ffffL;
    private static final int MAX_METERS = 262_144;
    private static final int MAX_RECENT = 10_000;
    private static final int RECENT_S = 30;

    @Reference
    private MeterProviderRegistry registry;
    @Reference
    private OpenFlowController controller;
    @Reference
    private ComponentConfigService settings;

    private final OpenFlowSwitchListener switches = new SwitchPresence(this::added, this::removed);
    private final IncomingMessages messages = this::receive;
    /** Writing to the meter store blocks, which the packet thread must not. */
    private final ExecutorService worker = Workers.lossy("meter-updates");
    /** The operations that a switch may yet refuse, by transaction id. */
    private final Cache<Long, MeterOperation> recent =
            CacheBuilder.newBuilder().maximumSize(MAX_RECENT).expireAfterWrite(RECENT_S, TimeUnit.SECONDS).build();
    /** The parts of a reply that have come so far. */
    private final Map<Dpid, List<Meter>> partialReplies = new ConcurrentHashMap<>();
    private MeterProviderService core;
    private Poller poller;

    public SwitchMeterProvider() {
        super(OpenFlowIds.PROVIDER);
    }

    @Activate
    void activate(Map<String, Object> properties) {
        settings.registerProperties(getClass());
        core = registry.register(this);
        controller.addMessageListener(messages);
        controller.addListener(switches);
        controller.getSwitches().forEach(sw -> added(sw.getDpid()));
        poller = new Poller("meterStatsPollInterval", DEFAULT_PERIOD_S, controller, SwitchMeterProvider::poll);
        modified(properties);
    }

    @Modified
    void modified(Map<String, Object> properties) {
        poller.configure(properties);
    }

    @Deactivate
    void deactivate() {
        poller.close();
        controller.removeListener(switches);
        controller.removeMessageListener(messages);
        worker.shutdownNow();
        registry.unregister(this);
        settings.unregisterProperties(getClass(), false);
    }

    @Override
    public void performMeterOperation(DeviceId device, MeterOperations operations) {
        operations.operations().forEach(operation -> performMeterOperation(device, operation));
    }

    @Override
    public void performMeterOperation(DeviceId device, MeterOperation operation) {
        OpenFlowSwitch sw = controller.getSwitch(OpenFlowIds.dpid(device));
        if (sw == null) {
            core.meterOperationFailed(operation, MeterFailReason.UNKNOWN_DEVICE);
            return;
        }
        OFMeterMod mod = Meters.write(operation, sw.factory());
        recent.put(mod.getXid(), operation);
        sw.sendMsg(mod);
        if (operation.type() == MeterOperation.Type.REMOVE) {
            poll(sw);
        }
    }

    private static void poll(OpenFlowSwitch sw) {
        if (sw.getMeterFeatures() != null && sw.getRole() == RoleState.MASTER && sw.isConnected()) {
            sw.sendMsg(sw.factory().buildMeterStatsRequest().setMeterId(ALL_METERS).build());
        }
    }

    private void added(Dpid dpid) {
        OpenFlowSwitch sw = controller.getSwitch(dpid);
        if (sw != null) {
            DeviceId device = OpenFlowIds.device(dpid);
            core.pushMeterFeatures(device, Meters.read(device, sw.getMeterFeatures()));
            // ONOS removes the meters that it does not know, and should do so before it gives their ids out again.
            CompletableFuture.delayedExecutor(FIRST_POLL_S, TimeUnit.SECONDS, worker).execute(() -> poll(sw));
        }
    }

    private void removed(Dpid dpid) {
        partialReplies.remove(dpid);
        core.deleteMeterFeatures(OpenFlowIds.device(dpid));
    }

    private void receive(Dpid dpid, OFMessage message) {
        if (message instanceof OFMeterStatsReply) {
            OFMeterStatsReply reply = (OFMeterStatsReply) message;
            DeviceId device = OpenFlowIds.device(dpid);
            List<Meter> meters = partialReplies.computeIfAbsent(dpid, key -> new ArrayList<>());
            reply.getEntries().stream().limit(MAX_METERS - meters.size())
                    .forEach(stats -> meters.add(Meters.read(device, stats)));
            if (!reply.getFlags().contains(OFStatsReplyFlags.REPLY_MORE)) {
                partialReplies.remove(dpid);
                worker.execute(() -> core.pushMeterMetrics(device, meters));
            }
        } else if (message instanceof OFMeterModFailedErrorMsg) {
            MeterOperation refused = recent.getIfPresent(message.getXid());
            if (refused != null) {
                MeterFailReason reason = Meters.read(((OFMeterModFailedErrorMsg) message).getCode());
                worker.execute(() -> core.meterOperationFailed(refused, reason));
            }
        }
    }
}
