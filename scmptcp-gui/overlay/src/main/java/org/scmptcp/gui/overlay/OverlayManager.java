package org.scmptcp.gui.overlay;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.onlab.util.Tools;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.onosproject.ui.UiExtension;
import org.onosproject.ui.UiExtensionService;
import org.onosproject.ui.UiTopoOverlay;
import org.onosproject.ui.UiViewHidden;
import org.onosproject.ui.topo.TopoJson;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicyOption;
import org.scmptcp.api.ScmptcpService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds the overlay to whichever web GUI is active. The class's name is the one under which it is configured. */
@Component(immediate = true)
public class OverlayManager {
    /** Names the resource folders, and the Angular module as "ov" plus this. A mismatch breaks the whole GUI. */
    static final String VIEW_ID = "scmptcpOverlay";
    static final String PUSH_SETTING = "pushHighlights";

    /** GUI2 lets a highlight fade after 5 s. */
    private static final long PUSH_PERIOD_S = 2;

    @Reference
    protected ScmptcpService service;
    @Reference
    protected DeviceService deviceService;
    @Reference
    protected ComponentConfigService componentConfigService;
    /** Null without a GUI. This component is started afresh when one comes or goes. */
    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policyOption = ReferencePolicyOption.GREEDY)
    protected UiExtensionService gui;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final Set<BrowserSession> pushable = ConcurrentHashMap.newKeySet();
    private final UiExtension extension = new UiExtension.Builder(
            OverlayManager.class.getClassLoader(), List.of(new UiViewHidden(VIEW_ID)))
            .resourcePath(VIEW_ID)
            .messageHandlerFactory(() -> List.of(new BrowserSession(this::answer, pushable)))
            .topoOverlayFactory(() -> List.of(new UiTopoOverlay(VIEW_ID)))
            .build();
    private ScheduledExecutorService pusher;
    private volatile boolean pushing;
    private volatile boolean stopped;

    @Activate
    protected void activate(Map<String, Object> properties) {
        componentConfigService.registerProperties(getClass());
        modified(properties);
        if (gui != null) {
            pusher = Executors.newSingleThreadScheduledExecutor(Tools.namedThreads("scmptcp-overlay-%d"));
            pusher.scheduleWithFixedDelay(this::push, PUSH_PERIOD_S, PUSH_PERIOD_S, TimeUnit.SECONDS);
            gui.register(extension);
        }
    }

    @Modified
    protected void modified(Map<String, Object> properties) {
        pushing = Boolean.parseBoolean(String.valueOf(properties.get(PUSH_SETTING)));
    }

    @Deactivate
    protected void deactivate() {
        stopped = true;
        if (gui != null) {
            pusher.shutdownNow();
            gui.unregister(extension);
        }
        componentConfigService.unregisterProperties(getClass(), false);
    }

    void push() {
        if (!pushing || pushable.isEmpty()) {
            return;
        }
        // An exception would end the schedule, and one browser's must not starve the others.
        pushable.forEach(session -> {
            try {
                session.push(TopoJson.highlightsMessage(LoadHighlights.ofNetwork(Line.merge(service.links()))));
            } catch (RuntimeException e) {
                log.debug("Highlights were not pushed", e);
            }
        });
    }

    private ObjectNode answer(Question question) {
        // A socket keeps the handlers that it was opened with.
        if (stopped) {
            throw new IllegalStateException("scMPTCP was stopped. Reload this page once it is active again.");
        }
        return Answer.to(question, service, this::name);
    }

    private String name(DeviceId id) {
        return Optional.ofNullable(deviceService.getDevice(id))
                .map(device -> device.annotations().value(AnnotationKeys.NAME)).orElse(id.toString());
    }
}
