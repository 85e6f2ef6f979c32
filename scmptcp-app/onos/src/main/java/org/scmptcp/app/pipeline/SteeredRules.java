package org.scmptcp.app.pipeline;

import static java.util.stream.Collectors.toList;

import com.google.common.hash.Hashing;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.onlab.packet.MacAddress;
import org.onlab.packet.TpPort;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.TrafficTreatment;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.label.LabelMatch;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Tuple;

/** Writes the rules of steered flows as ONOS's. None needs the driver, so ONOS can keep them in intents. */
public final class SteeredRules {
    /** Release 0.1.0 had all of these, in the first table. Today each role has two, in the order of the roles. */
    private static final int LEAST_PRIORITY = 31_000;
    private static final int MOST_PRIORITY = 39_999;
    private static final int PRIORITIES = Rule.HIGH + 1;
    private static final int PROBE_PRIORITY = 1;
    /** More than a refused set can have left free in one switch. */
    private static final int PROBES = 4;
    private static final int HASH_BITS = 48;

    private final ApplicationId appId;
    private final long salt;

    /**
     * Each term's rules have ids of their own. So if withdrawing an earlier leader's rule takes an equal one of ours
     * from a switch, ONOS still has ours, and puts it back at its next poll.
     */
    public SteeredRules(ApplicationId appId, long term) {
        this.appId = appId;
        salt = term;
    }

    public FlowRule steered(Rule rule) {
        TrafficSelector.Builder match = rule.arrival().map(label -> Matches.flow(Matches.label(label), rule.tuple()))
                .orElseGet(() -> Matches.flow(rule.tuple(), rule.dstMac())
                        .matchEthSrc(MacAddress.valueOf(rule.srcMac()))
                        .matchInPort(Translation.number(rule.inPort().orElseThrow())));
        int priority = LEAST_PRIORITY + rule.role().ordinal() * PRIORITIES + rule.priority();
        return new RuleWriter(appId, Translation.device(rule.outPort()))
                .draft(rule.role().admits() ? Table.STEER : Table.ARRIVE, priority, match, treatment(rule))
                .withCookie(cookie(rule, priority) ^ salt).build();
    }

    /** A frame that goes on to be tracked or copied is first made what its host sent. */
    private static TrafficTreatment.Builder treatment(Rule rule) {
        PortNumber out = Translation.number(rule.outPort());
        HostKey host = HostKey.of(rule.dstMac(), rule.tuple().vlan());
        MacAddress source = MacAddress.valueOf(rule.srcMac());
        if (rule.role() == Rule.Role.EXIT) {
            return Labelling.takeOff(Table.WATCH.next(Metadata.AT_EDGE), host).setEthSrc(source).setOutput(out);
        }
        boolean hidesSource = rule.label().filter(label -> label.srcMac().isPresent()).isPresent();
        if (rule.role() == Rule.Role.RELAY) {
            TrafficTreatment.Builder relay = Labelling.write(DefaultTrafficTreatment.builder(), rule.label().get());
            return (hidesSource ? relay : relay.setEthSrc(source)).setOutput(out);
        }
        TrafficTreatment.Builder entry = rule.role() == Rule.Role.TAP
                ? Table.TRACK.next(Copy.TAP.metadata()) : Table.WATCH.next(Metadata.FROM_HOST | Metadata.STEERED);
        rule.label().ifPresentOrElse(label -> Labelling.takeOff(Labelling.put(entry, label).setOutput(out), host),
                () -> entry.setOutput(out));
        return hidesSource ? entry.setEthSrc(source) : entry;
    }

    public static boolean isSteered(FlowRule rule) {
        return rule.priority() >= LEAST_PRIORITY && rule.priority() <= MOST_PRIORITY;
    }

    /** Tells whether a steered flow's rule takes labelled frames. It must outlast the rule that labels them. */
    public static boolean takesLabels(FlowRule steered) {
        return Table.ARRIVE.has(steered);
    }

    /** Reads back what {@link #steered} wrote, or release 0.1.0. */
    public static OldRules old(long id, FlowRule steered) {
        Tuple tuple = Matches.tuple(steered.selector());
        int rank = steered.priority() - LEAST_PRIORITY;
        return Table.ENTRY.has(steered) ? OldRules.of(id, tuple, Rule.Role.ENTRY, OldRules.APART)
                : OldRules.of(id, tuple, Rule.Role.values()[rank / PRIORITIES], rank % PRIORITIES);
    }

    /**
     * Like the id that ONOS would give: the application's, and a hash of the switch, match and priority. ONOS hashes
     * their text, which is a third of the engine thread's work in a burst, and keeps only 32 bits, which can clash.
     */
    private long cookie(Rule rule, int priority) {
        Tuple tuple = rule.tuple();
        long hash = Hashing.murmur3_128().newHasher().putUnencodedChars(rule.outPort().switchId())
                .putLong(rule.inPort().map(Port::number).orElse(0L)).putLong(rule.srcMac())
                .putLong(rule.arrival().map(LabelMatch::dstMac).orElse(rule.dstMac())).putInt(tuple.vlan())
                .putBytes(tuple.src().bytes()).putBytes(tuple.dst().bytes())
                .putInt(tuple.srcPort()).putInt(tuple.dstPort()).putInt(tuple.protocol()).putInt(priority)
                .hash().asLong();
        return (long) appId.id() << HASH_BITS | hash >>> Long.SIZE - HASH_BITS;
    }

    /** Rules that only take room, in the table of a rule that was refused. They match the MAC address 0. */
    public List<FlowRule> probes(FlowRule refused) {
        RuleWriter writer = new RuleWriter(appId, refused.deviceId());
        Table table = Stream.of(Table.ARRIVE, Table.INGRESS, Table.FORWARD).filter(each -> each.has(refused)).findAny()
                .orElse(Table.STEER);
        return IntStream.rangeClosed(1, PROBES).mapToObj(number -> writer.drop(table, PROBE_PRIORITY,
                Matches.tcp(false).matchEthDst(MacAddress.ZERO).matchTcpDst(TpPort.tpPort(number)))).collect(toList());
    }
}
