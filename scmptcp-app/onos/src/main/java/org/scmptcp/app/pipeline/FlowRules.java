package org.scmptcp.app.pipeline;

import static java.util.stream.Collectors.toList;

import com.google.common.hash.Hashing;
import java.util.List;
import java.util.stream.IntStream;
import org.onlab.packet.MacAddress;
import org.onlab.packet.TpPort;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.TrafficTreatment;
import org.scmptcp.engine.decision.OldRules;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.wire.Tuple;

/** Writes the rules of steered flows as ONOS's. None needs the driver, so ONOS can keep them in intents. */
public final class FlowRules {
    /** Release 0.1.0 had the same priorities in the first table, so its rules are read back alike. */
    private static final int STEERED_PRIORITY = 31_000;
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
    public FlowRules(ApplicationId appId, long term) {
        this.appId = appId;
        salt = term;
    }

    public FlowRule steered(Rule rule) {
        TrafficSelector.Builder match = Matches.flow(rule.tuple(), rule.dstMac())
                .matchInPort(Matches.number(rule.inPort()));
        return new RuleWriter(appId, Matches.device(rule.inPort())).draft(Table.STEER, STEERED_PRIORITY + rule.level(),
                match, afterwards(rule).setOutput(Matches.number(rule.outPort())))
                .withCookie(cookie(rule) ^ salt).build();
    }

    private static TrafficTreatment.Builder afterwards(Rule rule) {
        if (rule.copies()) {
            return Table.TRACK.next(Copy.TAP.metadata());
        }
        if (rule.ingress()) {
            return Table.WATCH.next(Metadata.FROM_HOST | Metadata.STEERED);
        }
        return rule.egress() ? Table.WATCH.next(Metadata.AT_EDGE) : DefaultTrafficTreatment.builder();
    }

    public static boolean isSteered(FlowRule rule) {
        return rule.priority() >= STEERED_PRIORITY && rule.priority() <= STEERED_PRIORITY + Rule.MAX_LEVEL;
    }

    /** Reads the flow and the level back from a rule that {@link #steered} wrote. */
    public static OldRules old(long id, FlowRule steered) {
        return OldRules.of(id, Matches.tuple(steered.selector()), steered.priority() - STEERED_PRIORITY);
    }

    /**
     * Like the id that ONOS would give: the application's, and a hash of the switch, match and priority. ONOS hashes
     * their text, which is a third of the engine thread's work in a burst, and keeps only 32 bits, which can clash.
     */
    private long cookie(Rule rule) {
        Tuple tuple = rule.tuple();
        long hash = Hashing.murmur3_128().newHasher().putUnencodedChars(rule.inPort().switchId())
                .putLong(rule.inPort().number()).putLong(rule.dstMac()).putInt(tuple.vlan())
                .putBytes(tuple.src().bytes()).putBytes(tuple.dst().bytes())
                .putInt(tuple.srcPort()).putInt(tuple.dstPort()).putInt(rule.level()).hash().asLong();
        return (long) appId.id() << HASH_BITS | hash >>> Long.SIZE - HASH_BITS;
    }

    /** Rules that only take room, in the table of a rule that was refused. They match the MAC address 0. */
    public List<FlowRule> probes(FlowRule refused) {
        RuleWriter writer = new RuleWriter(appId, refused.deviceId());
        Table table = Table.FORWARD.has(refused) ? Table.FORWARD : Table.STEER;
        return IntStream.rangeClosed(1, PROBES).mapToObj(number -> writer.drop(table, PROBE_PRIORITY,
                Matches.tcp(false).matchEthDst(MacAddress.ZERO).matchTcpDst(TpPort.tpPort(number)))).collect(toList());
    }
}
