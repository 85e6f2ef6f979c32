package org.scmptcp.sim;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** What a connection's client knows of both ends' addresses. A pair is one of its own and then one of the server's. */
final class AddressPairs {
    /** By address id. An address that returns has its old one. */
    private final List<Nic> locals = new ArrayList<>();
    private final Set<Nic> present = new HashSet<>();
    private final List<Nic> remotes = new ArrayList<>();
    /** Those that have had their subflow. One that was closed gets no other until an address returns. */
    private final Set<List<Nic>> paired = new HashSet<>();
    /** Those whose subflow the controller closed. That too is forgotten when an address returns. */
    private final Set<List<Nic>> barred = new HashSet<>();

    AddressPairs(List<Nic> first) {
        locals.add(first.get(0));
        present.add(first.get(0));
        remotes.add(first.get(1));
        paired.add(first);
    }

    void setLocals(List<Nic> usable) {
        present.retainAll(usable);
        for (Nic nic : usable) {
            if (!locals.contains(nic)) {
                locals.add(nic);
            }
            if (present.add(nic)) {
                paired.removeIf(pair -> pair.get(0) == nic);
                barred.removeIf(pair -> pair.get(0) == nic);
            }
        }
    }

    void addRemote(Nic nic) {
        if (!remotes.contains(nic)) {
            remotes.add(nic);
        }
    }

    void removeRemote(Nic nic) {
        remotes.remove(nic);
        paired.removeIf(pair -> pair.get(1) == nic);
        barred.removeIf(pair -> pair.get(1) == nic);
    }

    int addressId(Nic local) {
        return locals.indexOf(local);
    }

    Optional<Nic> local(int addressId) {
        return Optional.of(addressId).filter(id -> id < locals.size()).map(locals::get).filter(present::contains);
    }

    boolean mayJoin(List<Nic> pair) {
        return present.contains(pair.get(0)) && remotes.contains(pair.get(1));
    }

    /** The pair whose turn it is: of those that want a subflow, the one whose addresses are least used. */
    Optional<List<Nic>> next(Predicate<List<Nic>> isServed, ToLongFunction<List<Nic>> use) {
        List<List<Nic>> wanting = new ArrayList<>();
        for (List<Nic> pair : Lists.cartesianProduct(locals, remotes)) {
            if (mayJoin(pair) && !paired.contains(pair) && !barred.contains(pair)) {
                (isServed.test(pair) ? paired : wanting).add(List.copyOf(pair));
            }
        }
        return wanting.stream()
                .min(Comparator.comparingLong(use).thenComparingInt(pair -> remotes.indexOf(pair.get(1))));
    }

    void take(List<Nic> pair) {
        paired.add(pair);
    }

    void bar(List<Nic> pair) {
        barred.add(pair);
    }

    /** For a connection that has no subflow left: every pair gets another turn, barred ones if there is no other. */
    void startAgain() {
        paired.clear();
        if (Lists.cartesianProduct(locals, remotes).stream().filter(this::mayJoin).allMatch(barred::contains)) {
            barred.removeIf(pair -> present.contains(pair.get(0)));
        }
    }
}
