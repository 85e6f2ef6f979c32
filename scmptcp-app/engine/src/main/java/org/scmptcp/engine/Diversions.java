package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.scmptcp.engine.decision.Detour;
import org.scmptcp.engine.operate.Event;
import org.scmptcp.engine.operate.Notice;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/**
 * Keeps the sources that are over a limit away from the controller, by rules in their switches.
 *
 * <p>One table has no way to say "skip the interception", so an address or a station gets a {@link Detour} for each
 * destination that it is seen to send to, and for each port that is seen to answer it. A whole port just loses its
 * interception, which needs no room in the switch, and so is the last resort for whatever else does not work.
 */
final class Diversions {
    /** Of addresses and stations. Ports are bounded by the network. */
    static final int MAX_NARROW = 256;
    static final int MAX_NARROW_PER_PORT = 16;
    static final int MAX_DETOURS_EACH = 256;
    static final int MAX_DETOURS = 4096;

    private static final int MAX_NOTICES = 8;
    private static final long REVIEW_MS = 100;
    /** Long enough for the interception to be back, and for a source to show its rate. */
    private static final long TRIAL_MS = 3000;
    private static final int MAX_DOUBLINGS = 3;
    /** A rule that lets so many packets by, so long after it was asked for, is not in its switch. */
    private static final int MAX_LEAKED = 200;
    private static final long INSTALLED_AFTER_MS = 3000;

    private final Context context;
    private final Interception interception;
    private final PlainRules plainRules;
    private final Map<Source, Diversion> bySource = new LinkedHashMap<>();
    private Set<Detour> detours = Set.of();
    private Topology reviewedIn = Topology.EMPTY;
    private long reviewedAtMs = Long.MIN_VALUE;

    Diversions(Context context, Interception interception, PlainRules plainRules) {
        this.context = context;
        this.interception = interception;
        this.plainRules = plainRules;
    }

    boolean isOnTrial(Source source) {
        return bySource.containsKey(source) && bySource.get(source).onTrial;
    }

    boolean divertsAny(List<Source> sources) {
        return widest(sources).isPresent();
    }

    /** Tells whether a packet is of a diverted source. If so, it sees to it that no more like it come. */
    boolean catchFrom(List<Source> senders, Frame frame) {
        Optional<Diversion> found = widest(senders);
        found.ifPresent(diversion -> {
            Source source = diversion.source;
            Station destination = Station.of(frame.dstMac(), frame.vlan());
            if (source.width() == Source.Width.PORT) {
                if (!plainRules.carry(source.port(), frame)) {
                    add(diversion, Detour.ofRest(source.port()));
                }
            } else if (!add(diversion, source.answers() ? Detour.toward(source.port(), destination, source.address())
                    : Detour.from(source.port(), frame.srcMac(), source.address(), destination))
                    || diversion.leaked > MAX_LEAKED) {
                divert(Source.of(source.port()), "a source there is over its limit and cannot be singled out");
            }
        });
        return found.isPresent();
    }

    /** The same for TCP that is sent to a diverted source, as its victim's SYN/ACKs and RSTs are. */
    boolean catchToward(Port inPort, Frame frame, Tuple tuple) {
        if (bySource.isEmpty()) {
            return false;
        }
        Station destination = Station.of(frame.dstMac(), frame.vlan());
        Optional<Address> dst = Optional.of(tuple.dst());
        return context.locate(destination).flatMap(port -> widest(Source.widening(port, destination, dst, false)))
                .filter(diversion -> diversion.leaked <= MAX_LEAKED
                        && add(diversion, Detour.toward(inPort, destination, diversion.source.address())))
                .isPresent();
    }

    private Optional<Diversion> widest(List<Source> sources) {
        return bySource.isEmpty() ? Optional.empty() : sources.stream().map(bySource::get)
                .filter(diversion -> diversion != null && !diversion.onTrial).reduce((narrow, wide) -> wide);
    }

    /** Tells whether there was room for the rule. */
    private boolean add(Diversion diversion, Detour detour) {
        Long sinceMs = diversion.detoursSinceMs.get(detour);
        if (sinceMs != null) {
            boolean late = context.nowMs() - sinceMs > INSTALLED_AFTER_MS + roundTripMs();
            diversion.leaked += late && diversion.leaked <= MAX_LEAKED ? 1 : 0;
            return true;
        }
        if (detour.destination().isPresent()
                && (diversion.detoursSinceMs.size() >= MAX_DETOURS_EACH || detours.size() >= MAX_DETOURS)) {
            return false;
        }
        diversion.detoursSinceMs.put(detour, context.nowMs());
        announce();
        return true;
    }

    void divert(Source source, String cause) {
        Diversion known = bySource.get(source);
        if (known != null) {
            known.relapses = Math.min(MAX_DOUBLINGS, known.relapses + 1);
            known.onTrial = false;
            known.sinceMs = context.nowMs();
        } else if (source.width() != Source.Width.PORT && (narrow().count() >= MAX_NARROW
                || narrow().filter(other -> other.port().equals(source.port())).count() >= MAX_NARROW_PER_PORT)) {
            divert(Source.of(source.port()), "too many sources are over their limits to be singled out");
        } else {
            Diversion diversion = new Diversion(source, cause, context.nowMs());
            bySource.put(source, diversion);
            context.count(Counter.DIVERTED);
            String message = diversion.describe();
            context.journal.ofPlace(Event.Kind.SOURCE_DIVERTED, source.port().switchId(), () -> message);
        }
        announce();
    }

    private Stream<Source> narrow() {
        return bySource.keySet().stream().filter(source -> source.width() != Source.Width.PORT);
    }

    /** Puts on trial the sources that have waited long enough, and lets back those that have passed. */
    void tick(Predicate<Source> isCalm) {
        long nowMs = context.nowMs();
        if (bySource.isEmpty() || nowMs < reviewedAtMs + REVIEW_MS && reviewedIn == context.topology()) {
            return;
        }
        reviewedAtMs = nowMs;
        reviewedIn = context.topology();
        for (Diversion diversion : List.copyOf(bySource.values())) {
            Source source = diversion.source;
            if (context.isObserving() || !reviewedIn.hostPorts().contains(source.port())) {
                end(source);
            } else if (!diversion.onTrial) {
                long waitMs = context.setting(Settings.DIVERT_S) * 1000L << diversion.relapses;
                if (nowMs - diversion.sinceMs >= waitMs && isCalm.test(source)) {
                    diversion.onTrial = true;
                    diversion.sinceMs = nowMs;
                    diversion.leaked = 0;
                    diversion.detoursSinceMs.clear();
                }
            } else if (!interception.covers(source.port())) {
                // Silence proves nothing while nobody listens.
                diversion.sinceMs = nowMs;
            } else if (nowMs - diversion.sinceMs >= TRIAL_MS + roundTripMs() && isCalm.test(source)) {
                end(source);
            }
        }
        announce();
    }

    private long roundTripMs() {
        return 2L * context.setting(Settings.CONTROL_DELAY_MS);
    }

    private void end(Source source) {
        bySource.remove(source);
        context.journal.ofPlace(
                Event.Kind.SOURCE_RETURNED, source.port().switchId(), () -> source.traffic() + " is steered again.");
    }

    /** The outputs are looked up anew each time, so the rules follow the plain routes and the hosts. */
    void announce() {
        Set<Detour> wanted = bySource.values().stream().flatMap(each -> each.detoursSinceMs.keySet().stream())
                .filter(detour -> context.topology().hostPorts().contains(detour.inPort()))
                .map(detour -> detour.leavingBy(
                        detour.destination().flatMap(station -> plainRules.outPort(detour.inPort(), station))))
                .collect(toSet());
        if (!wanted.equals(detours)) {
            detours = wanted;
            context.decide(dataplane -> dataplane.setDetours(wanted));
        }
        interception.sparePorts(bySource.values().stream()
                .filter(each -> !each.onTrial && each.source.width() == Source.Width.PORT)
                .map(each -> each.source.port()).collect(toSet()));
    }

    List<Notice> notices() {
        return bySource.values().stream().limit(MAX_NOTICES).map(diversion -> Notice.of("sourceDiverted",
                diversion.describe(), "It is let back once it has calmed down. Stop it if it is a flood, and raise "
                        + "the limit if it is honest.")).collect(toList());
    }
}
