package org.scmptcp.engine.fake;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.decision.UdpCopies;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.RateLimiter;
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
    private final RateLimiter<String> udpMeters;

    Pipeline(Fabric fabric) {
        this.fabric = fabric;
        tables = fabric.tables;
        udpMeters = new RateLimiter<>(1, fabric.time::nowMs);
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
        Tuple tuple = Frames.tuple(frame);
        Header header = Header.of(bytes);
        Hop hop = new Hop(tables, inPort, header, tuple);
        trip.missedExit |= hop.missesExit;
        byte[] own = hop.own == null || hop.own.equals(header) ? bytes : hop.own.onto(bytes);
        int flags = tuple == null ? 0 : Frames.flags(frame);
        if (hop.own != null && (flags & Frames.SYN) != 0 && tables.holds(
                Hold.of(inPort.switchId(), tuple.inVlan(hop.own.vlan()), hop.own.dstMac()),
                fabric.time.nowMs())) {
            fabric.toController(Packet.of(Packet.Kind.HELD, inPort, own), trip);
            return;
        }
        if (hop.outputs.isEmpty() && !hop.flooded) {
            fabric.lost++;
        }
        hop.outputs.forEach((port, out) -> fabric.leave(port, out.equals(header) ? bytes : out.onto(bytes), trip));
        if (setup == null && Neighbours.isResolution(frame)) {
            fabric.toController(Packet.of(Packet.Kind.UNCLAIMED, inPort, bytes), trip);
        } else if (hop.copiedAsFlood) {
            fabric.toController(Packet.of(Packet.Kind.FLOOD, inPort, own), trip);
        }
        if (hop.rule != null) {
            tables.bytes.merge(hop.rule, trip.countedBytes, Long::sum);
        }
        if (hop.admitted && isCopied(setup, inPort, frame, hop.rule)) {
            fabric.toController(Packet.copy(inPort, bytes), trip);
        }
    }

    private boolean isCopied(SwitchSetup setup, Port inPort, Frame frame, Rule rule) {
        Tuple tuple = Frames.tuple(frame);
        int flags = tuple == null ? 0 : Frames.flags(frame);
        boolean marked = (flags & (Frames.SYN | Frames.FIN | Frames.RST)) != 0;
        if (rule != null) {
            return rule.role() == Rule.Role.TAP || marked && passesMeter(setup, inPort);
        }
        return !tables.onlySteered && tables.isWatched(inPort) && (tuple != null && setup.scope().contains(tuple)
                && (tuple.isUdp() ? samples(inPort, frame, tuple)
                        : tables.tracker(inPort.switchId()).copies(fabric.time.nowMs(), tuple, flags))
                && (!marked || passesMeter(setup, inPort))
                || Neighbours.isResolution(frame)
                || tables.plain(inPort.switchId(), PlainRule.Takes.UNLABELLED,
                        HostKey.of(frame.srcMac(), frame.vlan())).filter(home -> home.outPort().equals(inPort))
                        .isEmpty());
    }

    private boolean samples(Port inPort, Frame frame, Tuple udp) {
        return !frame.isToGroup() && UdpCopies.include(udp) && udpMeters.take(inPort.switchId(), UdpCopies.PER_S);
    }

    private boolean passesMeter(SwitchSetup setup, Port inPort) {
        if (meteredS != fabric.time.nowMs() / 1000) {
            meteredS = fabric.time.nowMs() / 1000;
            metered.clear();
        }
        return setup.portRate() == 0 || metered.add(inPort, 1) < setup.portRate();
    }
}
