package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.SetMultimap;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.engine.store.Index;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Tuple;

/** The table of unproven joins. Some have a route and rules. The others are only remembered, until their third ACK. */
final class Claims {
    static final int MAX_ROUTED = 1024;
    /** An agent has 15 path ids for joins. */
    static final int MAX_ROUTED_PER_CONNECTION = 16;
    static final int MAX = 8192;
    static final int MAX_PER_CONNECTION = 256;
    /** Those of one tuple differ in their SYN's number, or in where they cross the network. */
    static final int MAX_PER_TUPLE = 8;

    /** Each set has its oldest first. */
    private final Set<Claim> all = new LinkedHashSet<>();
    private final Set<Claim> routed = new LinkedHashSet<>();
    private final SetMultimap<String, Claim> byConnection = MultimapBuilder.hashKeys().linkedHashSetValues().build();
    private final SetMultimap<Port, Claim> unrouted = MultimapBuilder.linkedHashKeys().linkedHashSetValues().build();
    private final Index<Tuple, Claim> byTuple = new Index<>();

    void add(Claim claim) {
        all.add(claim);
        byConnection.put(claim.connectionId(), claim);
        unrouted.put(claim.inPort, claim);
        byTuple.put(claim.tuple().canonical(), claim);
    }

    void remove(Claim claim) {
        all.remove(claim);
        routed.remove(claim);
        byConnection.remove(claim.connectionId(), claim);
        unrouted.remove(claim.inPort, claim);
        byTuple.remove(claim.tuple().canonical(), claim);
    }

    void setFlow(Claim claim, Flow flow) {
        claim.flow = flow;
        if (flow == null) {
            routed.remove(claim);
            unrouted.put(claim.inPort, claim);
        } else {
            routed.add(claim);
            unrouted.remove(claim.inPort, claim);
        }
    }

    List<Claim> withTuple(Tuple tuple) {
        return all.isEmpty() ? List.of() : byTuple.get(tuple.canonical());
    }

    Optional<Claim> oldest() {
        return all.stream().findFirst();
    }

    Optional<Claim> oldestRouted() {
        return routed.stream().findFirst();
    }

    List<Claim> routed() {
        return List.copyOf(routed);
    }

    List<Claim> routedIn(String connectionId) {
        return byConnection.get(connectionId).stream().filter(Claim::isRouted).collect(toList());
    }

    boolean hasRoomToRoute(String connectionId) {
        return routed.size() < MAX_ROUTED && routedIn(connectionId).size() < MAX_ROUTED_PER_CONNECTION;
    }

    /**
     * The claim that must go if a new one is to fit: the oldest from the host port that has sent the most. Addresses
     * can be forged but ports cannot, so a flood displaces only itself and those who share its port. Claims with routes
     * stay, or a flood would have rules installed as fast as it liked.
     */
    Optional<Claim> displacedBy(Claim added) {
        Collection<Claim> sameTuple = withTuple(added.tuple());
        Collection<Claim> sameConnection = byConnection.get(added.connectionId());
        if (sameTuple.size() >= MAX_PER_TUPLE || sameConnection.size() >= MAX_PER_CONNECTION) {
            return (sameTuple.size() >= MAX_PER_TUPLE ? sameTuple : sameConnection).stream()
                    .filter(claim -> !claim.isRouted())
                    .max(Comparator.comparingInt(claim -> unrouted.get(claim.inPort).size()));
        }
        return all.size() < MAX ? Optional.empty() : unrouted.asMap().values().stream()
                .max(Comparator.comparingInt(Collection::size)).map(claims -> claims.iterator().next());
    }
}
