package org.scmptcp.engine;

import java.util.Optional;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.OptionInjector;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Version;

/**
 * Puts a command into a handshake, as the paper does, if there is time.
 *
 * <p>The SYN is long gone when its copy comes. So the last switch on the SYN/ACK's way is asked to hand that over, and
 * the two race. The command is an advance on the plan that is made at the third ACK, and reserves nothing. Whatever it
 * has not brought about by then is sent signed.
 */
final class Injector {
    /** Where rules take longer, a segment that was handed over would keep its host waiting too long. */
    static final long MAX_CONTROL_MS = 150;

    private final Context context;
    private final Connections connections;
    private final Openings openings;
    private final Planner planner;
    private final Switchover switchover;
    private final Limits limits;
    private final PlainForwarder plain;

    Injector(Context context, Connections connections, Openings openings, Planner planner, Switchover switchover,
            Limits limits, PlainForwarder plain) {
        this.context = context;
        this.connections = connections;
        this.openings = openings;
        this.planner = planner;
        this.switchover = switchover;
        this.limits = limits;
        this.plain = plain;
    }

    /** Looks at a new handshake, and asks for its SYN/ACK or its SYN if there is something to tell the opener. */
    void advise(Opening opening) {
        Optional<Membership> member = !opening.isJoin() ? connections.draft(opening)
                : connections.joinedBy(opening.syn).stream().findFirst();
        opening.guess = member.filter(found -> opening.isJoin()).map(found -> found.connection.id()).orElse(null);
        Optional<PathInfo> info = opening.syn.options().pathInfo();
        if (member.isEmpty() || info.isEmpty() || opening.ackedAtMs != null
                || context.channel.leastMs() > MAX_CONTROL_MS) {
            return;
        }
        Optional<Route> route = context.destination(opening.syn.frame())
                .flatMap(target -> context.plainRoute(opening.source, opening.syn.frame(), target));
        if (route.isEmpty() || !limits.mayAdvise(opening.source)) {
            return;
        }
        opening.advice = switchover.isTooLate(member.get()) ? PathControl.close(info.get().pathId())
                : planner.advise(member.get(), route.get(), info.get(), openings.promisedTo(opening.guess))
                        .orElse(null);
        if (opening.advice == null) {
            return;
        }
        if (opening.isJoin() && opening.advice.opens()) {
            openings.promise(opening, 1 + opening.advice.count());
        }
        opening.relays = member.get().connection.needsRelay();
        Ends wanted = opening.ends.toward(opening.relays ? Direction.FORWARD : Direction.REVERSE);
        Port last = opening.relays ? route.get().target() : opening.source;
        context.decide(dataplane -> dataplane.hold(Hold.of(last.switchId(), wanted.tuple(), wanted.dstMac())));
    }

    /** Sends on a segment that a switch has handed over, with its command if it can take one. */
    void release(Port inPort, Segment held) {
        byte[] frame = held.frame().bytes();
        for (Opening opening : openings.withTuple(held.tuple())) {
            boolean wanted = opening.relays ? opening.isRepeatedBy(held)
                    : opening.isAnsweredBy(held) && held.frame().dstMac() == opening.ends.srcMac();
            if (wanted && opening.advice != null) {
                frame = (opening.relays ? intoSyn(opening, held) : intoAnswer(opening, held)).orElse(frame);
                break;
            }
        }
        plain.forward(inPort, held.frame(), frame);
    }

    private Optional<byte[]> intoSyn(Opening join, Segment syn) {
        return connections.get(join.guess)
                .flatMap(connection -> OptionInjector.replacePathInfo(syn, join.advice.encode(connection.version())))
                .map(frame -> carrying(join, frame, Counter.RELAYED));
    }

    private Optional<byte[]> intoAnswer(Opening opening, Segment synAck) {
        Options options = synAck.options();
        Optional<Version> version = !opening.isJoin() ? options.capable()
                : connections.get(opening.guess).filter(found -> options.hasJoin()).map(Connection::version);
        if (version.isEmpty() || options.deniesJoins() || options.pathControl().isPresent()) {
            options.pathControl().ifPresent(control -> opening.carried = control);
            return Optional.empty();
        }
        Optional<byte[]> injected = OptionInjector.inject(synAck, opening.advice.encode(version.get()));
        if (injected.isEmpty()) {
            context.count(Counter.NO_OPTION_SPACE);
            opening.lackedRoom = opening.isJoin();
        }
        return injected.map(frame -> carrying(opening, frame, Counter.INJECTED));
    }

    private byte[] carrying(Opening opening, byte[] frame, Counter counter) {
        if (opening.carried == null) {
            context.count(counter);
        }
        opening.carried = opening.advice;
        return frame;
    }
}
