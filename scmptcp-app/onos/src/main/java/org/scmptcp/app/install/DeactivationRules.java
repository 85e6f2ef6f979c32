package org.scmptcp.app.install;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Streams;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleService;
import org.onosproject.net.flow.FlowRuleStoreException;
import org.scmptcp.app.pipeline.Copy;
import org.scmptcp.app.pipeline.CopyingRules;
import org.scmptcp.app.pipeline.Matches;
import org.scmptcp.app.pipeline.OvsAction;
import org.scmptcp.app.pipeline.PlainRoute;
import org.scmptcp.app.pipeline.RuleWriter;
import org.scmptcp.app.pipeline.Table;
import org.scmptcp.app.runtime.Time;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Leaves the switches forwarding and flooding when the application is deactivated. Nothing is left that needs the
 * driver or a meter, and only address resolution is still copied, since ONOS learns its hosts from that. What
 * stays no longer follows the topology, and the next activation takes it over.
 */
public final class DeactivationRules {
    private static final long WAIT_MS = 10_000;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final ApplicationId appId;
    private final FlowRuleService service;
    private final DeviceService devices;

    public DeactivationRules(ApplicationId appId, FlowRuleService service, DeviceService devices) {
        this.appId = appId;
        this.service = service;
        this.devices = devices;
    }

    /** It goes by ONOS's store, so any node can do it. It blocks. */
    public void apply() {
        StagedUpdate update = new StagedUpdate();
        for (Device device : devices.getAvailableDevices()) {
            List<FlowRule> stored = stored(device.id()).map(DefaultFlowRule::new).collect(toList());
            List<FlowRule> copies = stored.stream().noneMatch(Table.COPY::has) ? List.of() : Matches.resolution()
                    .map(match -> new RuleWriter(appId, device.id())
                            .copy(Copy.RESOLUTION, RuleWriter.DEFAULT, match, Optional.empty())).collect(toList());
            copies.forEach(rule -> update.put(StagedUpdate.Stage.COPYING, rule));
            stored.stream().filter(rule -> CopyingRules.isForSegments(rule) || Table.COPY.has(rule)
                    || PlainRoute.drops(rule))
                    .filter(rule -> !copies.contains(rule)).forEach(rule -> update.put(StagedUpdate.Stage.PRUNE, rule));
        }
        update.run(service, devices::isAvailable);
    }

    /** Waits a while for the rules that need the driver to go, and tells whether they have. */
    public boolean awaitDriverUnused() {
        Time.await(WAIT_MS, () -> !anyNeedsDriver(devices.getAvailableDevices()));
        boolean needed = anyNeedsDriver(devices.getDevices());
        if (needed) {
            log.warn("The driver stays until the next activation, probably because a switch with its rules is away");
        }
        return !needed;
    }

    private boolean anyNeedsDriver(Iterable<Device> among) {
        return Streams.stream(among).flatMap(device -> stored(device.id())).anyMatch(OvsAction::isIn);
    }

    private Stream<FlowEntry> stored(DeviceId device) {
        try {
            return Streams.stream(service.getFlowEntries(device)).filter(entry -> entry.appId() == appId.id());
        } catch (FlowRuleStoreException e) {
            log.warn("The rules of {} cannot be read, and stay as they are", device, e);
            return Stream.empty();
        }
    }
}
