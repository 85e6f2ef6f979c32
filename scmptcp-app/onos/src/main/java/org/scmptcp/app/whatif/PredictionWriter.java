package org.scmptcp.app.whatif;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.onlab.packet.IpAddress;
import org.onosproject.net.DeviceId;
import org.onosproject.net.HostId;
import org.scmptcp.api.HostInfo;
import org.scmptcp.api.LinkPrediction;
import org.scmptcp.api.Prediction;
import org.scmptcp.api.TransferPrediction;
import org.scmptcp.api.TransferPrediction.Effect;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.operate.Words;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.whatif.Fate;
import org.scmptcp.engine.whatif.Outcome;
import org.scmptcp.engine.whatif.TransferState;

/** Turns an {@link Outcome} into the service's answer. Only what is listed is converted. */
public final class PredictionWriter {
    private static final int MAX_NAMED = 3;

    private final Outcome outcome;
    private final Map<HostId, HostInfo> hosts;
    private final List<Fate> affected;
    private final List<HostInfo> cutOffHosts;
    private final List<HostInfo> dependentHosts;

    public PredictionWriter(Outcome outcome, List<HostInfo> hosts) {
        this.outcome = outcome;
        this.hosts = Maps.uniqueIndex(hosts, HostInfo::id);
        affected = outcome.fates.stream().filter(Fate::isAffected).sorted(Comparator
                .<Fate, Effect>comparing(fate -> fate.effect)
                .thenComparingDouble(fate -> fate.predictedBps - fate.now.bps())).collect(toList());
        List<Port> ports = Lists.transform(hosts, host -> Translation.port(host.location()));
        cutOffHosts = at(outcome.cutOffSwitches(ports));
        dependentHosts = at(outcome.dependentSwitches(ports));
    }

    private List<HostInfo> at(Set<String> switches) {
        return hosts.values().stream().filter(host -> switches.contains(host.location().deviceId().toString()))
                .collect(toList());
    }

    public Prediction write(String policy, List<String> caveats) {
        double rateBps = outcome.fates.stream().mapToDouble(fate -> fate.now.bps()).sum();
        double predictedBps = outcome.fates.stream().mapToDouble(fate -> fate.predictedBps).sum();
        return Prediction.builder().summary(summary(rateBps, predictedBps)).policy(policy)
                .rateBps(rateBps).predictedBps(predictedBps).affected(affected.size())
                .moved(count(Effect.MOVED)).stuck(count(Effect.STUCK)).cutOff(count(Effect.CUT_OFF))
                .transfers(listed(affected.stream().map(this::transfer)))
                .cutOffHosts(listed(cutOffHosts.stream())).dependentHosts(listed(dependentHosts.stream()))
                .bottlenecks(listed(outcome.bottlenecks().stream()
                        .sorted(Comparator.comparing(LinkPrediction::added).reversed())))
                .caveats(List.copyOf(caveats)).build();
    }

    private static <T> List<T> listed(Stream<T> items) {
        return items.limit(Prediction.MAX_LISTED).collect(toList());
    }

    private int count(Effect effect) {
        return (int) affected.stream().filter(fate -> fate.effect == effect).count();
    }

    private String summary(double rateBps, double predictedBps) {
        List<String> sentences = new ArrayList<>();
        if (!cutOffHosts.isEmpty()) {
            sentences.add("It would cut off " + some(cutOffHosts) + ".");
        }
        if (!dependentHosts.isEmpty()) {
            sentences.add("Switching off what is drained would cut off " + some(dependentHosts) + ".");
        }
        if (affected.isEmpty()) {
            sentences.add(outcome.fates.isEmpty() ? "No transfer is running." : "No transfer would be affected.");
            return String.join(" ", sentences);
        }
        List<String> parts = new ArrayList<>();
        addUnlessNone(parts, Effect.CUT_OFF, "would be cut off");
        addUnlessNone(parts, Effect.STUCK, "would have no other way");
        addUnlessNone(parts, Effect.MOVED, "would move");
        addUnlessNone(parts, Effect.STAYS, "would only change rate");
        sentences.add("Of " + Words.count(outcome.fates.size(), "transfer") + ", " + and(parts) + ".");
        sentences.add(Words.rate(rateBps).equals(Words.rate(predictedBps))
                ? "The total would stay at " + Words.rate(rateBps) + "."
                : "The total would go from " + Words.rate(rateBps) + " to about " + Words.rate(predictedBps) + ".");
        return String.join(" ", sentences);
    }

    private void addUnlessNone(List<String> parts, Effect effect, String what) {
        if (count(effect) > 0) {
            parts.add(count(effect) + " " + what);
        }
    }

    /** A host's interfaces share its name. */
    private String some(List<HostInfo> some) {
        Set<HostInfo> lost = Sets.union(Set.copyOf(some), Set.copyOf(cutOffHosts));
        Set<String> reachable = hosts.values().stream().filter(host -> !lost.contains(host)).map(HostInfo::label)
                .collect(toSet());
        List<String> names = some.stream().map(HostInfo::label).distinct()
                .map(name -> (reachable.contains(name) ? "an interface of " : "") + name).collect(toList());
        return and(names.size() <= MAX_NAMED + 1 ? names : Stream.concat(names.stream().limit(MAX_NAMED),
                Stream.of(names.size() - MAX_NAMED + " other hosts")).collect(toList()));
    }

    private static String and(List<String> items) {
        int last = items.size() - 1;
        return items.stream().limit(last).collect(joining(", ")) + (last == 0 ? "" : " and ") + items.get(last);
    }

    private TransferPrediction transfer(Fate fate) {
        Ends ends = fate.now.subflows().get(0).ends();
        return TransferPrediction.builder().connectionId(fate.now.connectionId()).flow(Translation.flow(ends.tuple()))
                .client(senderName(ends)).server(senderName(ends.toward(Direction.REVERSE))).effect(fate.effect)
                .rateBps(fate.now.bps()).predictedBps(fate.predictedBps)
                .paths(paths(fate.now)).predictedPaths(paths(fate.then)).build();
    }

    /** An end behind a router has that router's MAC address, and must not get its name. */
    private String senderName(Ends ends) {
        IpAddress address = Translation.ip(ends.tuple().src());
        return Optional.ofNullable(hosts.get(Translation.host(ends.hostKey(Direction.FORWARD))))
                .filter(host -> host.addresses().contains(address)).flatMap(HostInfo::name)
                .orElse(address.toString());
    }

    private static List<List<DeviceId>> paths(TransferState transfer) {
        return transfer.routes().stream().map(Translation::path).collect(toList());
    }
}
