package org.scmptcp.app.pipeline;

import java.util.Optional;
import java.util.stream.Stream;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.DeviceId;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.TrafficTreatment;
import org.onosproject.net.meter.MeterId;

/** Makes the application's rules for one switch. */
public final class RuleWriter {
    /** Within a table, a rule of priority {@code DEFAULT} takes what no other does. */
    public static final int DEFAULT = 0;
    static final int GENERAL = 10;
    static final int SPECIFIC = 20;
    static final int URGENT = 30;

    private final ApplicationId appId;
    private final DeviceId device;

    public RuleWriter(ApplicationId appId, DeviceId device) {
        this.appId = appId;
        this.device = device;
    }

    public FlowRule rule(Table table, int priority, TrafficSelector.Builder match, TrafficTreatment.Builder treatment) {
        return draft(table, priority, match, treatment).fromApp(appId).build();
    }

    public FlowRule drop(Table table, int priority, TrafficSelector.Builder match) {
        return rule(table, priority, match, DefaultTrafficTreatment.builder());
    }

    FlowRule entry(int priority, TrafficSelector.Builder match) {
        return draft(Table.ENTRY, priority, match, DefaultTrafficTreatment.builder()).withTreatment(Table.enter())
                .fromApp(appId).build();
    }

    /** The switch deletes it after so long, and ONOS then forgets it. */
    FlowRule brief(
            int seconds, Table table, int priority, TrafficSelector.Builder match, TrafficTreatment.Builder treatment) {
        return draft(table, priority, match, treatment).withHardTimeout(seconds).makePermanent().fromApp(appId).build();
    }

    public FlowRule copy(Copy reason, int priority, TrafficSelector.Builder match, Optional<MeterId> meter) {
        TrafficTreatment.Builder treatment = DefaultTrafficTreatment.builder().punt();
        meter.ifPresent(treatment::meter);
        long cookie = reason.cookie(rule(Table.COPY, priority, match, treatment).id().value());
        return draft(Table.COPY, priority, match, treatment).withCookie(cookie).build();
    }

    /** It lacks only its id. */
    FlowRule.Builder draft(
            Table table, int priority, TrafficSelector.Builder match, TrafficTreatment.Builder treatment) {
        return DefaultFlowRule.builder().forDevice(device).forTable(table.id()).withPriority(priority)
                .withSelector(match.build()).withTreatment(treatment.build()).makePermanent();
    }

    /** Adds actions that need the {@link OvsDriver}. */
    TrafficTreatment.Builder extend(TrafficTreatment.Builder treatment, OvsAction.Step... steps) {
        Stream.of(steps).forEach(step -> treatment.extension(OvsAction.of(step, device), device));
        return treatment;
    }
}
