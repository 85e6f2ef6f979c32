package org.scmptcp.engine.fake;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Neighbours;
import org.scmptcp.engine.wire.Tuple;

/** What the switches do with a frame: they forward it by their {@link Tables}, and then they copy it. */
final class Pipeline {
    private final Fabric fabric;
    private final Tables tables;
    /** The handshake copies of each port in the present second. */
    private final Multiset<Port> metered = HashMultiset.create();
    private long meteredS;

    Pipeline(Fabric fabric) {
        this.fabric = fabric;
        tables = fabric.tables;
    }

    void take(Port inPort, byte[] bytes, Trip trip) {
        Frame frame;
        try {
            frame = Frame.parse(bytes);
        } catch (DefectException e) {
            fabric.lost++;
            return;
        }
        SwitchSetup setup = tables.setup(inPort.switchId());
        if (setup == null) {
            fabric.lost++;
            if (Neighbours.isResolution(frame)) {
                fabric.toController(Packet.of(Packet.Kind.UNCLAIMED, inPort, bytes), trip);
            }
            return;
        }
        Tuple tuple = Frames.tuple(frame);
        int flags = tuple == null ? 0 : Frames.flags(frame);
        if ((flags & Frames.SYN) != 0
                && tables.holds(Hold.of(inPort.switchId(), tuple, frame.dstMac()), fabric.time.nowMs())) {
            fabric.toController(Packet.of(Packet.Kind.HELD, inPort, bytes), trip);
            return;
        }
        Rule rule = tuple == null ? null : tables.pinned(inPort, frame.dstMac(), tuple).orElse(null);
        boolean marked = (flags & (Frames.SYN | Frames.FIN | Frames.RST)) != 0;
        boolean copied = false;
        if (rule != null) {
            tables.bytes.merge(rule, trip.countedBytes, Long::sum);
            output(inPort, rule.outPort(), bytes, trip);
            copied = rule.copies() || rule.ingress() && marked && passesMeter(setup, inPort);
        } else if (tables.onlySteered) {
            fabric.lost++;
        } else {
            forward(setup, inPort, frame, trip);
            copied = tables.isWatched(inPort) && (tuple != null && setup.scope().contains(tuple)
                    && tables.tracker(inPort.switchId()).copies(fabric.time.nowMs(), tuple, flags)
                    && (!marked || passesMeter(setup, inPort))
                    || Neighbours.isResolution(frame)
                    || !inPort.equals(tables.plainPort(inPort, Station.of(frame.srcMac(), frame.vlan()))));
        }
        if (copied) {
            fabric.toController(Packet.copy(inPort, bytes), trip);
        }
    }

    private void forward(SwitchSetup setup, Port inPort, Frame frame, Trip trip) {
        Port out = frame.isToGroup() ? null : tables.plainPort(inPort, Station.of(frame.dstMac(), frame.vlan()));
        if (out != null) {
            output(inPort, out, frame.bytes(), trip);
            return;
        }
        tables.flood(inPort, frame.vlan())
                .forEach((port, tag) -> fabric.leave(port, Frames.retag(frame.bytes(), tag), trip));
        boolean floods = setup.hostPorts().contains(inPort) || setup.treePorts().contains(inPort);
        if (floods ? setup.copiesFloods() && setup.vlanOf(inPort, frame.vlan()).isPresent()
                : !setup.blockedPorts().contains(inPort)) {
            fabric.toController(Packet.of(Packet.Kind.FLOOD, inPort, frame.bytes()), trip);
        }
    }

    private void output(Port inPort, Port outPort, byte[] bytes, Trip trip) {
        if (outPort.equals(inPort)) {
            fabric.lost++;
        } else {
            fabric.leave(outPort, bytes, trip);
        }
    }

    private boolean passesMeter(SwitchSetup setup, Port inPort) {
        if (meteredS != fabric.time.nowMs() / 1000) {
            meteredS = fabric.time.nowMs() / 1000;
            metered.clear();
        }
        return setup.portRate() == 0 || metered.add(inPort, 1) < setup.portRate();
    }
}
