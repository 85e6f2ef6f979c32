package org.scmptcp.engine.handshake;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.flow.Connections;
import org.scmptcp.engine.flow.FlowTable;
import org.scmptcp.engine.flow.Pins;
import org.scmptcp.engine.flow.PlainCauses;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** Gathers the copies of each handshake that matters. Nothing is recorded or installed before its third ACK. */
public final class HandshakeTracker {
    private static final int MAX_EARLY_TUPLES = 8192;
    private static final int MAX_EARLY_EACH = 4;
    /** How much sooner one switch's copies may come than another's. */
    private static final long EARLY_MS = 2000;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final Connections connections;
    private final Pins pins;
    private final PlainCauses plainCauses;
    private final HostSymptoms symptoms;
    private final CloseTracker closes;
    private final HandshakeTable pending;
    private final CommandInjector injector;
    private final HandshakeVerifier verifier;
    /** The segments that may have overtaken their SYN's copy. */
    private final BoundedTable<Tuple, List<SegmentCopy>> early;

    public HandshakeTracker(Environment env, Network network, FlowTable flows, Connections connections, Pins pins,
            PlainCauses plainCauses, HostSymptoms symptoms, CloseTracker closes, HandshakeTable pending,
            CommandInjector injector, HandshakeVerifier verifier) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.connections = connections;
        this.pins = pins;
        this.plainCauses = plainCauses;
        this.symptoms = symptoms;
        this.closes = closes;
        this.pending = pending;
        this.injector = injector;
        this.verifier = verifier;
        early = env.table(MAX_EARLY_TUPLES, EARLY_MS);
    }

    void begin(Port inPort, Segment syn) {
        Tuple tuple = syn.tuple();
        Optional<Handshake> repeated =
                pending.withTuple(tuple).stream().filter(known -> known.isRepeatedBy(syn)).findFirst();
        repeated.ifPresent(known -> known.repeatedWithoutOption |= known.offersMptcp() && !syn.options().hasMptcp());
        if (repeated.isPresent() || flows.get(Ends.of(syn)).filter(flow -> flow.beganWith(syn)).isPresent()) {
            env.count(Counter.REPEATED_SYN);
            return;
        }
        Handshake handshake = new Handshake(inPort, syn, env.nowMs());
        symptoms.opened(syn);
        // All that a plain handshake can change is to show that whatever had its ports is over.
        if (!handshake.offersMptcp() && flows.withTuple(tuple).isEmpty() && connections.withTuple(tuple).isEmpty()
                && pins.get(tuple).isEmpty()) {
            return;
        }
        pending.add(handshake);
        early.get(tuple.canonical()).orElse(List.of()).forEach(copy -> {
            if (pending.contains(handshake)) {
                show(handshake, copy.inPort, copy.segment);
            }
        });
        if (pending.contains(handshake)) {
            injector.advise(handshake);
        }
    }

    /** Shows any other segment to the handshakes on its ports, and tells whether it was part of one. */
    boolean follow(Port inPort, Segment segment) {
        List<Handshake> known = pending.withTuple(segment.tuple());
        boolean part = false;
        for (Handshake handshake : known) {
            part |= pending.contains(handshake) && show(handshake, inPort, segment);
        }
        Options options = segment.options();
        if (!part && !known.isEmpty()) {
            env.count(Counter.STRAY_SEGMENT);
        }
        // A SYN/ACK may be needed again, by the same handshake's next crossing of the network.
        if (segment.isSynAck() || !part && (segment.isReset() || segment.isFin() && options.hasMptcp()
                || options.hasJoin() || options.capable().isPresent())) {
            keep(new SegmentCopy(inPort, segment));
        }
        return part && !segment.isFin();
    }

    private void keep(SegmentCopy copy) {
        Tuple tuple = copy.segment.tuple().canonical();
        List<SegmentCopy> kept = early.renew(tuple, () -> new ArrayList<>(1));
        if (kept.size() == MAX_EARLY_EACH) {
            kept.remove(0);
        }
        kept.add(copy);
    }

    private boolean show(Handshake handshake, Port inPort, Segment segment) {
        if (handshake.isAnsweredBy(segment)) {
            answered(handshake, inPort, segment);
        } else if (handshake.isResetBy(segment)) {
            reset(handshake, segment);
        } else if (handshake.mayBeCompletedBy(segment)) {
            handshake.source = Ends.of(segment).equals(handshake.ends) ? inPort : handshake.source;
            handshake.addAck(segment, env.nowMs());
            verifier.consider(handshake);
        } else if (segment.isFin() || segment.isReset() && (handshake.ackedAtMs != null
                || segment.options().fastCloseKey().isPresent())) {
            handshake.addClosing(new SegmentCopy(inPort, segment));
            return segment.isFin();
        } else {
            return false;
        }
        return true;
    }

    private void answered(Handshake handshake, Port inPort, Segment synAck) {
        handshake.addAnswer(synAck);
        Options options = synAck.options();
        // A connection that crosses the network twice has its command put in only once.
        options.pathControl().ifPresent(control -> handshake.carried = control);
        Optional<Port> target = network.destination(handshake.syn.frame());
        if (target.map(inPort::equals).orElse(synAck.frame().srcMac() == handshake.ends.dstMac())) {
            handshake.reply = new SegmentCopy(inPort, synAck);
            closes.supersede(handshake);
        }
        if (!handshake.offersMptcp()) {
            if (handshake.reply != null) {
                pending.remove(handshake);
            }
        } else if (handshake.isJoin() ? !options.hasJoin() : options.senderKey().isEmpty()) {
            verifier.fallBack(handshake, synAck, PlainCause.SYN_ACK_WITHOUT_OPTION);
        } else {
            verifier.consider(handshake);
        }
    }

    private void reset(Handshake handshake, Segment reset) {
        pending.remove(handshake);
        if (handshake.offersMptcp()) {
            env.count(Counter.HANDSHAKE_RESET);
            plainCauses.put(handshake.ends.tuple(), PlainCause.RESET);
        }
        if (handshake.isWantedJoin() && !handshake.isForward(reset)) {
            symptoms.joinReset(handshake.ends.tuple(), handshake.guess);
        }
    }
}
