package org.scmptcp.app.label;

import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.json.ValueJson;
import org.scmptcp.app.label.LinkProber.Verdict;
import org.scmptcp.app.pipeline.Probe;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.store.RecordTable;
import org.scmptcp.app.store.Records;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/**
 * Gives a term's engine each switch's filters: those for the rules that its master reports, and those for the links
 * that cannot carry labels. They are on record, so that a new engine has them before any master has reported.
 */
public final class FilterStore {
    private static final int MAX_SWITCHES = 65_536;

    private final RecordTable<String, Known> bySwitch;
    private final EngineLoop loop;

    public FilterStore(Records records, EngineLoop loop) {
        this.loop = loop;
        bySwitch = new RecordTable<>(records, "filters/", MAX_SWITCHES, id -> id,
                in -> ValueJson.MAPPER.readValue(in, Known.class),
                (known, out) -> out.write(ValueJson.MAPPER.writeValueAsBytes(known)));
    }

    /** Comes before the recovery and the network. */
    public synchronized void start() {
        bySwitch.asMap().forEach(this::tellEngine);
    }

    public synchronized void setRules(String switchId, List<Filter> filters) {
        change(switchId, Known.of(filters, at(switchId).narrow()));
    }

    /** For the link that ends at a port. */
    synchronized void setLink(Port inPort, Verdict verdict) {
        Known old = at(inPort.switchId());
        Map<Long, Verdict> narrow = new TreeMap<>(old.narrow());
        narrow.compute(inPort.number(), (number, was) -> verdict == Verdict.CARRIES ? null : verdict);
        change(inPort.switchId(), Known.of(old.rules(), narrow));
    }

    synchronized boolean isNarrow(Port inPort) {
        return at(inPort.switchId()).narrow().containsKey(inPort.number());
    }

    /** Tells whether a foreign rule keeps every label from a port. */
    public synchronized boolean barsAll(Port inPort) {
        return at(inPort.switchId()).rules().stream().anyMatch(filter -> filter.appliesAt(inPort) && filter.tcp()
                && filter.udp() && filter.dstMask() == 0 && filter.srcMask() == 0 && Stream.of(filter.vlan(),
                        filter.src(), filter.dst(), filter.srcPort(), filter.dstPort()).allMatch(Optional::isEmpty));
    }

    /** For a switch that the operator has removed from ONOS. */
    public synchronized void forget(String switchId) {
        change(switchId, Known.NOTHING);
    }

    /** A link that is down keeps its filter, since it may come back as it was, but is worth no warning. */
    public synchronized Optional<Warning> warning(Topology topology) {
        List<Link> links = bySwitch.asMap().isEmpty() ? List.of()
                : topology.edges().stream().map(Edge::link).filter(link -> isNarrow(link.dst())).collect(toList());
        return links.stream().findFirst().map(first -> WarningKind.NARROW_LINK.warning(
                "Labelled frames are lost on " + Words.count(links.size(), "link") + ", such as " + first + ", which "
                        + (at(first.dst().switchId()).narrow().get(first.dst().number()) == Verdict.TOO_NARROW
                                ? "drops those of " + Probe.FULL_BYTES + " bytes" : "drops them all")
                        + ". No flow is steered there, and the switches on both sides get rules for each host.",
                "Have links between switches carry frames of " + Probe.FULL_BYTES + " bytes, in the VLANs "
                        + Label.ARRIVED_VID + " to " + Label.LAST_VID + " and with any MAC addresses."));
    }

    private Known at(String switchId) {
        return bySwitch.asMap().getOrDefault(switchId, Known.NOTHING);
    }

    private void change(String switchId, Known known) {
        if (known.equals(Known.NOTHING) ? bySwitch.remove(switchId) : bySwitch.put(switchId, known)) {
            tellEngine(switchId, known);
        }
    }

    private void tellEngine(String switchId, Known known) {
        List<Filter> filters = new ArrayList<>(known.rules());
        known.narrow().keySet().forEach(number -> filters.add(Filter.builder().inPort(number).build()));
        loop.post((engine, nowMs) -> engine.filtersChanged(nowMs, switchId, filters));
    }

    /** Of one switch. */
    @AutoValue
    abstract static class Known {
        static final Known NOTHING = of(List.of(), Map.of());

        abstract List<Filter> rules();

        /** By the port at which the link ends. */
        abstract Map<Long, Verdict> narrow();

        static Known of(List<Filter> rules, Map<Long, Verdict> narrow) {
            return new AutoValue_FilterStore_Known(rules, narrow);
        }
    }
}
