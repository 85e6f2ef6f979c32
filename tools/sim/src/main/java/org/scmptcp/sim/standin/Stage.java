package org.scmptcp.sim.standin;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.sim.Timeline;

/** What all the stand-ins share: the clock, the sockets, the wires between the switches, and the counts. */
final class Stage {
    /** What is counted over the whole run. */
    enum Event {
        DISCONNECTS, FLOW_MODS, RULE_POLLS, PACKET_INS, METERED_OUT, LOOPS, ALTERED, HANDSHAKES, COMMANDS, CUT
    }

    /** A frame that has crossed so many links is in a loop, unless there are more switches. */
    private static final int MIN_HOP_LIMIT = 64;

    final Timeline time = new Timeline(0);
    final Selector selector;
    final InetSocketAddress controller;
    final Set<Channel> unflushed = new LinkedHashSet<>();
    final Queue<Datapath> unconnected = new ArrayDeque<>();
    /** The traces that are due. Each plans its subflow's next. They wait while the switches have other work. */
    final Queue<Runnable> traces = new ArrayDeque<>();
    /** For putting a reply together. */
    final ByteBuffer scratch = ByteBuffer.allocate(1 << 16);
    /** By the tuples of both directions. */
    final Map<Tuple, Subflow> sockets = new HashMap<>();
    /** The antennas', by their IP addresses. */
    final Map<Long, Long> macs = new HashMap<>();
    /** What the switches were asked for and could not do. */
    final Map<String, Integer> refusals = new TreeMap<>();
    private final long[] counts = new long[Event.values().length];
    private final Queue<Runnable> instant = new ArrayDeque<>();
    private final int hopLimit;

    Stage(Script script) throws IOException {
        selector = Selector.open();
        controller = new InetSocketAddress(InetAddress.getLoopbackAddress(), script.controllerPort);
        hopLimit = Math.max(MIN_HOP_LIMIT, script.switches);
    }

    void connectNext() {
        Optional.ofNullable(unconnected.poll()).ifPresent(next -> time.after(0, next.channel::connect));
    }

    void count(Event event) {
        counts[event.ordinal()]++;
    }

    long countOf(Event event) {
        return counts[event.ordinal()];
    }

    boolean isAntenna(long address, long mac) {
        return macs.getOrDefault(address, -1L) == mac;
    }

    void refuse(String what) {
        refusals.merge(what, 1, Integer::sum);
    }

    /** A busy subflow would meet a rule of its own at once, or miss it. */
    void ruleChanged(Rule rule) {
        if (rule.namesFlow) {
            rule.match.tuple().map(sockets::get).ifPresent(Subflow::traceSoon);
        }
    }

    /** Takes a frame from a switch's port to whatever is at the other end. */
    void carry(Port out, Packet packet) {
        if (packet.trace != null && packet.trace.local) {
            return;
        }
        if (out.peer == null) {
            cross(out, packet, () -> out.antenna.receive(packet));
        } else if (++packet.hops > hopLimit) {
            count(Event.LOOPS);
            instant.clear();
        } else {
            cross(out, packet, () -> out.peer.owner.receive(out.peer, packet));
        }
    }

    /** Takes a frame from an antenna to its switch. One that is traced has gone all its way when this returns. */
    void enter(Port in, Packet packet) {
        cross(in, packet, () -> in.owner.receive(in, packet));
        while (!instant.isEmpty()) {
            instant.remove().run();
        }
    }

    private void cross(Port port, Packet packet, Runnable arrival) {
        if (packet.trace == null) {
            time.after(Math.max(1, port.delayUs), arrival);
        } else {
            instant.add(arrival);
        }
    }
}
