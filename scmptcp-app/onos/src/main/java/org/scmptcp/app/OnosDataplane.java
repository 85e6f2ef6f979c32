package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.onosproject.net.flow.FlowRule;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Detour;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.settings.Scope;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;

/** Carries out the engine's decisions with ONOS's services, on the engine's thread. */
final class OnosDataplane implements Dataplane {
    private final BiConsumer<Port, byte[]> sender;
    private final FlowRules rules;
    private final IntentInstaller installer;
    private final StandingRules standing;
    private final Map<Station, List<Port>> plainPorts = new HashMap<>();
    private Set<Port> intercepted = Set.of();
    private Scope interceptedScope;
    private Set<Detour> detours = Set.of();

    OnosDataplane(BiConsumer<Port, byte[]> sender, FlowRules rules, IntentInstaller installer, StandingRules standing) {
        this.sender = sender;
        this.rules = rules;
        this.installer = installer;
        this.standing = standing;
    }

    @Override
    public void send(Port port, byte[] frame) {
        sender.accept(port, frame);
    }

    @Override
    public void install(long ruleSetId, List<Rule> pinned) {
        installer.install(ruleSetId, pinned);
    }

    @Override
    public void remove(long ruleSetId) {
        installer.remove(ruleSetId);
    }

    @Override
    public void setPlainRules(Station station, List<Port> outPorts) {
        // A change of one link turns few of a station's rules, and making all anew takes milliseconds.
        List<Port> before = plainPorts.getOrDefault(station, List.of());
        List<FlowRule> old = standing.get(station);
        standing.set(station, IntStream.range(0, outPorts.size())
                .mapToObj(i -> i < before.size() && before.get(i).equals(outPorts.get(i))
                        ? old.get(i) : rules.plain(station, outPorts.get(i))).collect(toList()));
        plainPorts.compute(station, (key, value) -> outPorts.isEmpty() ? null : outPorts);
    }

    @Override
    public void intercept(Set<Port> ports, Scope scope) {
        Sets.difference(intercepted, ports).forEach(port -> standing.set(port, List.of()));
        (scope.equals(interceptedScope) ? Sets.difference(ports, intercepted) : ports)
                .forEach(port -> standing.set(port, rules.intercept(port, scope)));
        intercepted = ports;
        interceptedScope = scope;
    }

    @Override
    public void setDetours(Set<Detour> wanted) {
        // The old go first, since a new one may differ only in its output, and then takes its place.
        Sets.difference(detours, wanted).forEach(detour -> standing.set(detour, List.of()));
        Sets.difference(wanted, detours).forEach(detour -> standing.set(detour, rules.detour(detour)));
        detours = wanted;
    }
}
