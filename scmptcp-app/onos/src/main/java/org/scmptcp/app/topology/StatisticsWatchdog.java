package org.scmptcp.app.topology;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceEvent;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.flow.FlowRuleEvent;
import org.onosproject.net.flow.FlowRuleService;
import org.projectfloodlight.openflow.types.OFPort;
import org.projectfloodlight.openflow.types.TableId;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.engine.operate.Words;

/**
 * Sees that the counters of this node's switches keep coming. ONOS stops polling a switch's rules while many of them
 * change, which is just when their counters matter. It takes up the answer to anybody's request, so we ask too.
 *
 * <p>Time is counted in reviews, so that a stall of ONOS is not held against the switches.
 */
public final class StatisticsWatchdog {
    /** ONOS's own, for a provider that has no setting for it. */
    private static final int USUAL_PERIOD_S = 5;
    /** After this many periods and some slack, counters are stale, and a request counts as lost. */
    private static final int STALE_PERIODS = 3;
    private static final int SLACK_S = 5;

    private final LocalSwitches switches;
    private final ComponentConfigService components;
    private final Supplier<Mode> mode;
    private final Polls rules = new Polls("rules", "flowPollFrequency");
    private final Polls ports = new Polls("ports", "portStatsPollFrequency");
    private volatile List<Warning> warnings = List.of();

    public StatisticsWatchdog(LocalSwitches switches, ComponentConfigService components, Supplier<Mode> mode) {
        this.switches = switches;
        this.components = components;
        this.mode = mode;
    }

    public void start(Lifetime lifetime, FlowRuleService flowRules, DeviceService devices) {
        lifetime.listen(flowRules, event -> {
            if (event.type() == FlowRuleEvent.Type.RULE_UPDATED) {
                rules.heard(event.subject().deviceId());
            }
        });
        lifetime.listen(devices, event -> {
            if (event.type() == DeviceEvent.Type.PORT_STATS_UPDATED) {
                ports.heard(event.subject().id());
            }
        });
    }

    /** To be called once a second, on a thread that may block. */
    public void review() {
        Set<DeviceId> mastered = switches.ids();
        ports.review(mastered);
        rules.review(mode.get() == Mode.ACTIVE ? mastered : Set.of());
        rules.silentS.forEach((id, silentS) -> {
            // An operator who has switched the polls off does not want ONOS to act on ours either.
            if (rules.periodS > 0 && silentS % rules.staleS() == rules.periodS) {
                ask(id);
            }
        });
        warnings = Stream.of(rules, ports).flatMap(polls -> polls.warning().stream()).collect(toList());
    }

    public List<Warning> warnings() {
        return warnings;
    }

    /** For all its rules, since ONOS installs again whatever an answer lacks. */
    private void ask(DeviceId id) {
        switches.request(id, factory -> factory.buildFlowStatsRequest().setMatch(factory.matchWildcardAll())
                .setTableId(TableId.ALL).setOutPort(OFPort.NO_MASK).build());
    }

    /** One kind of counters. */
    private final class Polls {
        /** For each switch, the whole seconds without a reading. */
        final Map<DeviceId, Integer> silentS = new ConcurrentHashMap<>();
        final String what;
        final String property;
        int periodS;

        Polls(String what, String property) {
            this.what = what;
            this.property = property;
        }

        void heard(DeviceId id) {
            silentS.replace(id, -1);
        }

        void review(Set<DeviceId> switches) {
            // The component that has it differs between distributions.
            periodS = components.getComponentNames().stream()
                    .flatMap(name -> Stream.ofNullable(components.getProperties(name))).flatMap(Set::stream)
                    .filter(each -> each.name().equals(property))
                    .flatMap(each -> Stream.ofNullable(Ints.tryParse(String.valueOf(each.value()))))
                    .findAny().orElse(USUAL_PERIOD_S);
            silentS.keySet().retainAll(switches);
            switches.forEach(id -> silentS.merge(id, 0, (seconds, first) -> seconds + 1));
        }

        long staleS() {
            return (long) STALE_PERIODS * Math.max(periodS, 1) + SLACK_S;
        }

        Optional<Warning> warning() {
            List<String> stale = Maps.filterValues(silentS, seconds -> seconds >= staleS()).keySet().stream()
                    .map(DeviceId::toString).sorted().collect(toList());
            return stale.stream().findFirst().map(first -> WarningKind.STALE_COUNTERS.warning(
                    "For over " + staleS() + " s no counters have come from the " + what + " of "
                            + Words.count(stale.size(), "switch") + ", such as " + first + ", so rates are old.",
                    "Check ONOS's " + property + ", and that ONOS and the switch are not short of CPU."));
        }
    }
}
