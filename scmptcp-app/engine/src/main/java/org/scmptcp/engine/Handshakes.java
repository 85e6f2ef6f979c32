package org.scmptcp.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** Gathers the copies of each handshake that matters. Nothing is recorded or installed before its third ACK. */
final class Handshakes {
    private static final int MAX_EARLY_TUPLES = 8192;
    private static final int MAX_EARLY_EACH = 4;
    /** How much sooner one switch's copies may come than another's. */
    private static final long EARLY_MS = 2000;

    private final Context context;
    private final FlowTable flows;
    private final Connections connections;
    private final Openings openings;
    private final Injector injector;
    private final Completions completions;
    private final Endings endings;
    /** The segments that may have overtaken their SYN's copy. */
    private final Recent<Tuple, List<Arrival>> early = new Recent<>(MAX_EARLY_TUPLES);

    Handshakes(Context context, FlowTable flows, Connections connections, Openings openings, Injector injector,
            Completions completions, Endings endings) {
        this.context = context;
        this.flows = flows;
        this.connections = connections;
        this.openings = openings;
        this.injector = injector;
        this.completions = completions;
        this.endings = endings;
    }

    void begin(Port inPort, Segment syn) {
        Tuple tuple = syn.tuple();
        Optional<Opening> repeated =
                openings.withTuple(tuple).stream().filter(known -> known.isRepeatedBy(syn)).findFirst();
        repeated.ifPresent(known -> known.repeatedWithoutOption |= known.offersMptcp() && !syn.options().hasMptcp());
        if (repeated.isPresent() || flows.get(Ends.of(syn)).filter(flow -> flow.beganWith(syn)).isPresent()) {
            context.count(Counter.REPEATED_SYN);
            return;
        }
        Opening opening = new Opening(inPort, syn, context.nowMs());
        context.symptoms.opened(syn);
        // All that a plain handshake can change is to show that whatever had its ports is over.
        if (!opening.offersMptcp() && flows.withTuple(tuple).isEmpty() && connections.withTuple(tuple).isEmpty()
                && context.pins.get(tuple).isEmpty()) {
            return;
        }
        openings.add(opening);
        early.get(tuple.canonical()).orElse(List.of()).forEach(arrival -> {
            if (openings.contains(opening)) {
                show(opening, arrival.inPort, arrival.segment);
            }
        });
        if (openings.contains(opening)) {
            injector.advise(opening);
        }
    }

    /** Shows any other segment to the handshakes on its ports, and tells whether it was part of one. */
    boolean follow(Port inPort, Segment segment) {
        List<Opening> known = openings.withTuple(segment.tuple());
        boolean part = false;
        for (Opening opening : known) {
            part |= openings.contains(opening) && show(opening, inPort, segment);
        }
        Options options = segment.options();
        if (!part && !known.isEmpty()) {
            context.count(Counter.STRAY_SEGMENT);
        }
        // A SYN/ACK may be needed again, by the same handshake's next crossing of the network.
        if (segment.isSynAck() || !part && (segment.isReset() || segment.isFin() && options.hasMptcp()
                || options.hasJoin() || options.capable().isPresent())) {
            keep(new Arrival(inPort, segment));
        }
        return part && !segment.isFin();
    }

    private void keep(Arrival arrival) {
        Tuple tuple = arrival.segment.tuple().canonical();
        List<Arrival> kept = early.get(tuple).orElseGet(() -> new ArrayList<>(1));
        if (kept.size() == MAX_EARLY_EACH) {
            kept.remove(0);
        }
        kept.add(arrival);
        early.put(context.nowMs(), tuple, kept);
    }

    private boolean show(Opening opening, Port inPort, Segment segment) {
        if (opening.isAnsweredBy(segment)) {
            answered(opening, inPort, segment);
        } else if (opening.isResetBy(segment)) {
            reset(opening, segment);
        } else if (opening.mayBeCompletedBy(segment)) {
            opening.source = Ends.of(segment).equals(opening.ends) ? inPort : opening.source;
            opening.addAck(segment, context.nowMs());
            completions.consider(opening);
        } else if (segment.isFin() || segment.isReset() && (opening.ackedAtMs != null
                || segment.options().fastCloseKey().isPresent())) {
            opening.addClosing(new Arrival(inPort, segment));
            return segment.isFin();
        } else {
            return false;
        }
        return true;
    }

    private void answered(Opening opening, Port inPort, Segment synAck) {
        opening.addAnswer(synAck);
        Options options = synAck.options();
        // A connection that crosses the network twice has its command put in only once.
        options.pathControl().ifPresent(control -> opening.carried = control);
        Optional<Port> target = context.destination(opening.syn.frame());
        if (target.map(inPort::equals).orElse(synAck.frame().srcMac() == opening.ends.dstMac())) {
            opening.reply = new Arrival(inPort, synAck);
            endings.supersede(opening);
        }
        if (!opening.offersMptcp()) {
            if (opening.reply != null) {
                openings.remove(opening);
            }
        } else if (opening.isJoin() ? !options.hasJoin() : options.senderKey().isEmpty()) {
            completions.fallBack(opening, synAck, PlainCause.SYN_ACK_WITHOUT_OPTION);
        } else {
            completions.consider(opening);
        }
    }

    private void reset(Opening opening, Segment reset) {
        openings.remove(opening);
        if (opening.offersMptcp()) {
            context.count(Counter.HANDSHAKE_RESET);
            context.symptoms.notePlain(opening.ends.tuple(), PlainCause.RESET);
        }
        if (opening.isWantedJoin() && !opening.isForward(reset)) {
            context.symptoms.joinReset(opening.ends.tuple(), opening.guess);
        }
    }

    void tick() {
        early.expire(context.nowMs() - EARLY_MS);
        completions.tick();
        openings.expire();
    }
}
