package org.scmptcp.engine.handshake;

import java.util.Optional;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.flow.Classifier;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.Membership;
import org.scmptcp.engine.network.ControlChannel;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.pipeline.PlainForwarder;
import org.scmptcp.engine.reroute.AccessHandover;
import org.scmptcp.engine.steering.FlowLimits;
import org.scmptcp.engine.steering.RoutePlanner;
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
public final class CommandInjector {
    /** Where rules take longer, a segment that was handed over would keep its host waiting too long. */
    static final long MAX_CONTROL_MS = 150;

    private final Environment env;
    private final ControlChannel channel;
    private final Network network;
    private final PlainForwarder forwarder;
    private final Connections connections;
    private final Classifier classifier;
    private final RoutePlanner planner;
    private final FlowLimits limits;
    private final AccessHandover access;
    private final HandshakeTable pending;

    public CommandInjector(Environment env, ControlChannel channel, Network network, PlainForwarder forwarder,
            Connections connections, Classifier classifier, RoutePlanner planner, FlowLimits limits,
            AccessHandover access, HandshakeTable pending) {
        this.env = env;
        this.channel = channel;
        this.network = network;
        this.forwarder = forwarder;
        this.connections = connections;
        this.classifier = classifier;
        this.planner = planner;
        this.limits = limits;
        this.access = access;
        this.pending = pending;
    }

    /** Looks at a new handshake, and asks for its SYN/ACK or its SYN if there is something to tell the opener. */
    void advise(Handshake handshake) {
        Optional<Membership> member = !handshake.isJoin() ? connections.draft(handshake.syn, handshake.sinceMs)
                : connections.joinedBy(handshake.syn).stream().findFirst();
        handshake.guess = member.filter(found -> handshake.isJoin()).map(found -> found.connection.id()).orElse(null);
        Optional<PathInfo> info = handshake.syn.options().pathInfo();
        if (member.isEmpty() || info.isEmpty() || handshake.ackedAtMs != null
                || channel.leastMs() > MAX_CONTROL_MS || classifier.of(member.get()).exclude()) {
            return;
        }
        Optional<Route> route = network.destination(handshake.syn.frame())
                .flatMap(target -> network.plainRoute(handshake.source, handshake.syn.frame(), target));
        if (route.isEmpty() || !limits.mayAdvise(handshake.source)) {
            return;
        }
        handshake.advice = access.isTooLate(member.get()) ? PathControl.close(info.get().pathId())
                : planner.advise(member.get(), route.get(), info.get(), pending.promisedTo(handshake.guess))
                        .orElse(null);
        if (handshake.advice == null) {
            return;
        }
        if (handshake.isJoin() && handshake.advice.opens()) {
            pending.promise(handshake, 1 + handshake.advice.count());
        }
        handshake.relays = member.get().connection.needsRelay();
        Ends wanted = handshake.ends.toward(handshake.relays ? Direction.FORWARD : Direction.REVERSE);
        Port last = handshake.relays ? route.get().target() : handshake.source;
        env.decide(dataplane -> dataplane.hold(Hold.of(last.switchId(), wanted.tuple(), wanted.dstMac())));
    }

    /** Sends on a segment that a switch has handed over, with its command if it can take one. */
    void release(Port inPort, Segment held) {
        byte[] frame = held.frame().bytes();
        for (Handshake handshake : pending.withTuple(held.tuple())) {
            boolean wanted = handshake.relays ? handshake.isRepeatedBy(held)
                    : handshake.isAnsweredBy(held) && held.frame().dstMac() == handshake.ends.srcMac();
            if (wanted && handshake.advice != null && !hasLeftThePolicy(handshake)) {
                frame = (handshake.relays ? intoSyn(handshake, held) : intoAnswer(handshake, held)).orElse(frame);
                break;
            }
        }
        forwarder.forward(inPort, held.frame(), frame);
    }

    /** The DSCP of its SYN/ACK may give a new connection another class than the one that the advice was for. */
    private boolean hasLeftThePolicy(Handshake handshake) {
        TrafficClass now = classifier.of(handshake.ends.tuple());
        return !handshake.isJoin() && handshake.advice.opens() && (now.exclude() || now.lowDelay());
    }

    private Optional<byte[]> intoSyn(Handshake join, Segment syn) {
        return connections.get(join.guess)
                .flatMap(connection -> OptionInjector.replacePathInfo(syn, join.advice.encode(connection.version())))
                .map(frame -> carrying(join, frame, Counter.RELAYED));
    }

    private Optional<byte[]> intoAnswer(Handshake handshake, Segment synAck) {
        Options options = synAck.options();
        Optional<Version> version = !handshake.isJoin() ? options.capable()
                : connections.get(handshake.guess).filter(found -> options.hasJoin()).map(Connection::version);
        if (version.isEmpty() || options.deniesJoins() || options.pathControl().isPresent()) {
            options.pathControl().ifPresent(control -> handshake.carried = control);
            return Optional.empty();
        }
        Optional<byte[]> injected = OptionInjector.inject(synAck, handshake.advice.encode(version.get()));
        if (injected.isEmpty()) {
            env.count(Counter.NO_OPTION_SPACE);
            handshake.lackedRoom = handshake.isJoin();
        }
        return injected.map(frame -> carrying(handshake, frame, Counter.INJECTED));
    }

    private byte[] carrying(Handshake handshake, byte[] frame, Counter counter) {
        if (handshake.carried == null) {
            env.count(counter);
        }
        handshake.carried = handshake.advice;
        return frame;
    }
}
