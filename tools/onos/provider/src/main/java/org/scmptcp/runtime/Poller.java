package org.scmptcp.runtime;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.onosproject.openflow.controller.OpenFlowController;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.onosproject.openflow.controller.RoleState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls every switch that this node masters, at a period that a setting gives in seconds. */
public final class Poller implements AutoCloseable {
    public static final int DEFAULT_PERIOD_S = 5;
    /**
     * The launcher keeps this file until the application answers. ONOS removes the rules that a poll finds and that it
     * does not know, so the application needs that time to claim those of its last run.
     */
    private static final Path STARTING = Path.of(System.getProperty("karaf.base", ""), "starting");
    /** In case the launcher was killed. */
    private static final long MAX_START_S = 120;
    /** More are spread over the period, as stock ONOS's timers for each switch are. */
    private static final int AT_ONCE = 32;
    private static final Logger LOG = LoggerFactory.getLogger(Poller.class);

    private final String setting;
    private final int defaultPeriodS;
    private final OpenFlowController controller;
    private final Consumer<OpenFlowSwitch> request;
    private final ScheduledExecutorService timer;
    private final long createdNs = System.nanoTime();
    private volatile int periodS;
    private Future<?> schedule;

    public Poller(String setting, int defaultPeriodS, OpenFlowController controller, Consumer<OpenFlowSwitch> request) {
        this.setting = setting;
        this.defaultPeriodS = defaultPeriodS;
        this.periodS = defaultPeriodS;
        this.controller = controller;
        this.request = request;
        this.timer = Workers.timer(setting);
    }

    /** Starts polling or changes its period. A bad value leaves the old one. */
    public synchronized void configure(Map<String, Object> properties) {
        String value = String.valueOf(properties.getOrDefault(setting, defaultPeriodS)).trim();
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
    }

    public int periodS() {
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
        List<List<OpenFlowSwitch>> groups = Lists.partition(Streams.stream(controller.getSwitches())
                .sorted(Comparator.comparingLong(OpenFlowSwitch::getId)).collect(Collectors.toList()), AT_ONCE);
        for (int i = 0; i < groups.size(); i++) {
            List<OpenFlowSwitch> group = groups.get(i);
            timer.schedule(Workers.logged(() -> ask(group)), TimeUnit.SECONDS.toMillis(periodS) * i / groups.size(),
                    TimeUnit.MILLISECONDS);
        }
    }

    private void ask(List<OpenFlowSwitch> group) {
        for (OpenFlowSwitch sw : group) {
            if (sw.getRole() == RoleState.MASTER && sw.isConnected()) {
                request.accept(sw);
            }
        }
    }
}
