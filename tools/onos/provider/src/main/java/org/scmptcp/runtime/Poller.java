package org.scmptcp.runtime;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.onosproject.openflow.controller.OpenFlowController;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.onosproject.openflow.controller.RoleState;
import org.projectfloodlight.openflow.protocol.OFFactory;
import org.projectfloodlight.openflow.protocol.OFMessage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a request to every switch that this node masters, at a period that a setting gives in seconds. */
public final class Poller implements AutoCloseable {
    public static final int DEFAULT_PERIOD_S = 5;
    /**
     * The launcher keeps this file until the application answers. ONOS removes the rules that a poll finds and that it
     * does not know, so the application needs that time to claim those of its last run.
     */
    private static final Path STARTING = Path.of(System.getProperty("karaf.base", ""), "starting");
    /** In case the launcher was killed. */
    private static final long MAX_START_S = 120;
    private static final Logger LOG = LoggerFactory.getLogger(Poller.class);

    private final String setting;
    private final OpenFlowController controller;
    private final Function<OFFactory, OFMessage> request;
    private final ScheduledExecutorService timer;
    private final long createdNs = System.nanoTime();
    private int periodS = DEFAULT_PERIOD_S;
    private Future<?> schedule;

    public Poller(String setting, OpenFlowController controller, Function<OFFactory, OFMessage> request) {
        this.setting = setting;
        this.controller = controller;
        this.request = request;
        this.timer = Workers.timer(setting);
    }

    /** Starts polling or changes its period, and returns the period in force. A bad value leaves the old one. */
    public synchronized int configure(Map<String, Object> properties) {
        String value = String.valueOf(properties.getOrDefault(setting, DEFAULT_PERIOD_S)).trim();
        if (value.matches("[1-9][0-9]{0,5}")) {
            periodS = Integer.parseInt(value);
        } else {
            LOG.warn("{} must be 1 to 999999 seconds, not '{}'; it stays {}", setting, value, periodS);
        }
        if (schedule != null) {
            schedule.cancel(false);
        }
        // A fixed rate would catch up after a stall, with readings too close together to give a usable rate.
        schedule = timer.scheduleWithFixedDelay(Workers.logged(this::poll), periodS, periodS, TimeUnit.SECONDS);
        return periodS;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private void poll() {
        if (TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - createdNs) < MAX_START_S && Files.exists(STARTING)) {
            return;
        }
        for (OpenFlowSwitch sw : controller.getSwitches()) {
            if (sw.getRole() == RoleState.MASTER && sw.isConnected()) {
                sw.sendMsg(request.apply(sw.factory()));
            }
        }
    }
}
