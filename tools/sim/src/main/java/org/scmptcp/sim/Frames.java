package org.scmptcp.sim;

import java.util.function.Consumer;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Segment;

/** Carries single frames hop by hop: handshakes, commands, samples and FINs. None overflows a queue. */
final class Frames {
    private final Timeline time;
    private final Network network;
    private final Tables tables;
    private final Pipeline pipeline;
    private final Consumer<Packet> toController;

    Frames(Timeline time, Network network, Tables tables, Consumer<Packet> toController) {
        this.time = time;
        this.network = network;
        this.tables = tables;
        pipeline = new Pipeline(network, tables);
        this.toController = toController;
    }

    void fromHost(Nic nic, byte[] frame) {
        Segment segment = parse(frame);
        SimPort simPort = nic.simPort;
        cross(simPort.in, () -> arrive(simPort, Header.of(segment.frame()), segment));
    }

    /** The frame may have a label. The segment travels beside that as its host would have sent it. */
    void fromController(SimPort out, byte[] frame) {
        Segment sent = parse(frame);
        leave(out, Header.of(sent.frame()), parse(sent.frame().readdressed(
                network.nic(sent.tuple().dst()).mac, network.nic(sent.tuple().src()).mac, Frame.UNTAGGED).bytes()));
    }

    private void arrive(SimPort in, Header header, Segment segment) {
        byte[] frame = segment.frame().bytes();
        Tables.FlowRules rules = tables.rulesOf(segment.tuple());
        Hop hop = pipeline.forward(
                in, header, network.nic(segment.tuple().dst()), rules, segment.isSyn() || segment.isSynAck());
        if (hop.by == Hop.By.HOLD) {
            toController.accept(Packet.of(Packet.Kind.HELD, in.port, frame));
            return;
        }
        // Floods from and to ports on probation are the engine's.
        if (hop.by == Hop.By.FLOOD && (in.isOnProbation() || in.floods() && in.owner.setup.copiesFloods())) {
            toController.accept(Packet.of(Packet.Kind.FLOOD, in.port, frame));
        }
        if (hop.entry != null && hop.entry.matched != null) {
            hop.entry.matched.add(frame.length);
        }
        if (hop.out != null && hop.out != in) {
            leave(hop.out, hop.header, segment);
        }
        if (hop.entry != null && hop.entry.copies() || in.nic != null && in.owner.watches(segment.tuple())
                && rules.watch.pass(in.owner, segment, hop.entry != null)) {
            toController.accept(Packet.copy(in.port, frame));
        }
    }

    private void leave(SimPort out, Header header, Segment segment) {
        if (out.peer != null) {
            cross(out.out, () -> arrive(out.peer, header, segment));
        } else if (out.nic.takes(header)) {
            cross(out.out, () -> out.nic.host.accept(segment));
        }
    }

    private void cross(SimLink channel, Runnable arrival) {
        if (channel.isUp()) {
            time.at(channel.nextArrivalUs(), () -> {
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
