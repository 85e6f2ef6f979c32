package org.scmptcp.sim;

import java.util.function.Consumer;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;

/** Carries single frames hop by hop: handshakes, commands, samples and FINs. They meet no queue. */
final class Frames {
    private final Timeline time;
    private final Network network;
    private final Tables tables;
    private final Consumer<Packet> toController;

    Frames(Timeline time, Network network, Tables tables, Consumer<Packet> toController) {
        this.time = time;
        this.network = network;
        this.tables = tables;
        this.toController = toController;
    }

    void fromHost(Nic nic, byte[] frame) {
        Segment segment = parse(frame);
        Jack jack = nic.jack;
        cross(jack.in, () -> arrive(jack, segment, tables.rulesOf(segment.tuple())));
    }

    void fromController(Jack out, byte[] frame) {
        Segment segment = parse(frame);
        leave(out, segment, tables.rulesOf(segment.tuple()));
    }

    private void arrive(Jack in, Segment segment, Tables.Pinned rules) {
        Frame frame = segment.frame();
        if (in.owner.setup == null) {
            return;
        }
        if (rules.isHeld(in.owner, frame.dstMac()) && (segment.isSyn() || segment.isSynAck())) {
            toController.accept(Packet.of(Packet.Kind.HELD, in.port, frame.bytes()));
            return;
        }
        Tables.Entry pinned = rules.winner(in, frame.dstMac());
        if (pinned != null && pinned.matched != null) {
            pinned.matched.add(frame.bytes().length);
        }
        Jack out = pinned == null ? unsteered(in, frame) : pinned.out;
        if (out != null && out != in) {
            leave(out, segment, rules);
        }
        if (pinned != null && pinned.rule.copies() || in.nic != null && in.owner.watches(segment.tuple())
                && rules.watch.pass(in.owner, segment, pinned != null)) {
            toController.accept(Packet.copy(in.port, frame.bytes()));
        }
    }

    /** The way out by a plain rule or as a flood, or null. Floods from and to ports on probation are the engine's. */
    private Jack unsteered(Jack in, Frame frame) {
        Nic to = network.nic(frame.dstMac());
        Jack out = tables.plain(in.owner, to);
        if (out != null) {
            return out;
        }
        if (in.isOnProbation() || in.floods() && in.owner.setup.copiesFloods()) {
            toController.accept(Packet.of(Packet.Kind.FLOOD, in.port, frame.bytes()));
        }
        return tables.flooded(in, to);
    }

    private void leave(Jack out, Segment segment, Tables.Pinned rules) {
        if (out.peer != null) {
            cross(out.out, () -> arrive(out.peer, segment, rules));
        } else if (out.nic.mac == segment.frame().dstMac()) {
            cross(out.out, () -> out.nic.host.accept(segment));
        }
    }

    private void cross(Channel channel, Runnable arrival) {
        if (channel.isUp()) {
            // A hop takes some time even on a link without delay, or a loop in the rules would stop the clock.
            time.after(Math.max(1, Timeline.ms(channel.delayMs)), () -> {
                if (channel.isUp()) {
                    arrival.run();
                }
            });
        }
    }

    private static Segment parse(byte[] frame) {
        try {
            return Segment.parse(Frame.parse(frame)).orElseThrow();
        } catch (DefectException e) {
            throw new IllegalStateException("a damaged frame was sent", e);
        }
    }
}
