package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import com.google.common.reflect.TypeToken;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.LinkProber.Verdict;
import org.scmptcp.app.pipeline.Probe;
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
 *
 * <p>A record is the format's number, the hash of the {@link ValueCodec}'s shape, and a {@link Known}.
 */
final class FilterKeeper {
    private static final String PREFIX = "filters/";
    private static final int FORMAT = 1;
    private static final int MAX_SWITCHES = 65_536;
    private static final ValueCodec CODEC = ValueCodec.of(TypeToken.of(Known.class));

    private final Records records;
    private final EngineLoop loop;
    private final Map<String, Known> bySwitch = new TreeMap<>();

    FilterKeeper(Records records, EngineLoop loop) {
        this.records = records;
        this.loop = loop;
    }

    /** Comes before the recovery and the network. */
    synchronized void start() {
        records.read(PREFIX, (name, bytes) -> take(name, decode(bytes)));
    }

    synchronized void setRules(String switchId, List<Filter> filters) {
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
    synchronized boolean barsAll(Port inPort) {
        return at(inPort.switchId()).rules().stream().anyMatch(filter -> filter.appliesAt(inPort) && filter.tcp()
                && filter.dstMask() == 0 && filter.srcMask() == 0 && Stream.of(filter.vlan(), filter.src(),
                        filter.dst(), filter.srcPort(), filter.dstPort()).allMatch(Optional::isEmpty));
    }

    /** For a switch that the operator has removed from ONOS. */
    synchronized void forget(String switchId) {
        change(switchId, Known.NOTHING);
    }

    /** A link that is down keeps its filter, since it may come back as it was, but is worth no warning. */
    synchronized Optional<Warning> warning(Topology topology) {
        List<Link> links = bySwitch.isEmpty() ? List.of()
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
        return bySwitch.getOrDefault(switchId, Known.NOTHING);
    }

    private void change(String switchId, Known known) {
        if (known.equals(at(switchId)) || bySwitch.size() >= MAX_SWITCHES && !bySwitch.containsKey(switchId)) {
            return;
        }
        take(switchId, known);
        if (known.equals(Known.NOTHING)) {
            records.remove(PREFIX + switchId);
        } else {
            records.put(PREFIX + switchId, encode(known));
        }
    }

    private void take(String switchId, Known known) {
        bySwitch.compute(switchId, (id, old) -> known.equals(Known.NOTHING) ? null : known);
        List<Filter> filters = new ArrayList<>(known.rules());
        known.narrow().keySet().forEach(number -> filters.add(Filter.builder().inPort(number).build()));
        loop.post((engine, nowMs) -> engine.filtersChanged(nowMs, switchId, filters));
    }

    private static byte[] encode(Known known) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeByte(FORMAT);
            out.writeInt(CODEC.shape.hashCode());
            CODEC.write(out, known);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static Known decode(byte[] bytes) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        Records.readFormat(in, FORMAT);
        Known known = in.readInt() == CODEC.shape.hashCode() ? (Known) CODEC.read(in) : null;
        if (known == null) {
            throw new IOException("another release wrote it");
        }
        return known;
    }

    /** Of one switch. */
    @AutoValue
    abstract static class Known {
        static final Known NOTHING = of(List.of(), Map.of());

        abstract List<Filter> rules();

        /** By the port at which the link ends. */
        abstract Map<Long, Verdict> narrow();

        static Known of(List<Filter> rules, Map<Long, Verdict> narrow) {
            return new AutoValue_FilterKeeper_Known(rules, narrow);
        }
    }
}
