package org.scmptcp.sim.standin;

import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.scmptcp.sim.Timeline;

/** One stand-in switch: its ports, rules and meters, and what they make of a frame. */
final class Datapath {
    static final int MAX_METERS = 65_536;

    private static final int MAX_RULES = 1_000_000;
    private static final int IN_PORT = -8;
    private static final int CONTROLLER = -3;
    private static final int BY_ACTION = 1;
    /** The match of a packet-in, up to the number of its port. */
    private static final long PORT_MATCH = 0x0001_000c_8000_0004L;

    final int id;
    final Channel channel;
    final Map<Integer, Port> ports = new TreeMap<>();
    final Set<Rule> rules = new LinkedHashSet<>();
    final Map<Integer, Meter> meters = new TreeMap<>();
    final Marks marks = new Marks();
    private final Stage stage;
    private final FlowTable[] tables = new FlowTable[256];

    Datapath(Stage stage, int id) {
        this.stage = stage;
        this.id = id;
        channel = new Channel(stage, new Protocol(stage, this)::take);
    }

    void add(Rule rule) {
        if (rules.size() >= MAX_RULES || rule.meter != Rule.NONE && !meters.containsKey(rule.meter)) {
            throw new UnsupportedOperationException("a rule too many, or one whose meter is unknown");
        }
        if (tables[rule.table] == null) {
            tables[rule.table] = new FlowTable();
        }
        tables[rule.table].find(rule).ifPresent(this::drop);
        tables[rule.table].add(rule);
        rules.add(rule);
        stage.ruleChanged(rule);
        if (rule.hardTimeoutS > 0) {
            stage.time.after(Timeline.seconds(rule.hardTimeoutS), () -> remove(rule, Rule.EXPIRED));
        }
    }

    void removeLike(Rule like) {
        Optional.ofNullable(tables[like.table]).flatMap(table -> table.find(like))
                .ifPresent(rule -> remove(rule, Rule.DELETED));
    }

    private void remove(Rule rule, int reason) {
        if (drop(rule)) {
            stage.ruleChanged(rule);
            if (rule.reportsRemoval()) {
                channel.announce(Channel.FLOW_REMOVED, rule.removal(reason, stage.time.nowUs()));
            }
        }
    }

    private boolean drop(Rule rule) {
        tables[rule.table].remove(rule);
        return rules.remove(rule);
    }

    /** Null deletes the meter, and with it the rules that use it. */
    void setMeter(int number, Meter meter) {
        if (number < 1 || number > MAX_METERS) {
            throw new UnsupportedOperationException("the meter " + number);
        }
        meters.compute(number, (key, old) -> meter);
        if (meter == null) {
            List.copyOf(rules).stream().filter(rule -> rule.meter == number)
                    .forEach(rule -> remove(rule, Rule.DELETED));
        }
    }

    void receive(Port in, Packet packet) {
        if (in.isUp()) {
            packet.countAt(in.received);
            packet.set(Packet.IN_PORT, in.number);
            run(0, packet);
        }
    }

    void run(int firstTable, Packet packet) {
        int table = firstTable;
        while (table != Rule.NONE && tables[table] != null) {
            Rule rule = tables[table].lookUp(packet);
            if (rule == null) {
                return;
            }
            packet.countAt(rule.tally);
            if (rule.namesFlow && packet.trace != null && packet.hops == 0) {
                packet.trace.steered = true;
            }
            if (rule.meter != Rule.NONE && !meters.get(rule.meter).admits(stage.time.nowUs())) {
                stage.count(Stage.Event.METERED_OUT);
                return;
            }
            for (Action action : rule.actions) {
                action.apply(this, rule, packet);
            }
            packet.set(Packet.METADATA, packet.get(Packet.METADATA) & ~rule.metadataMask | rule.metadata);
            table = rule.nextTable;
        }
    }

    void output(int number, Rule rule, Packet packet) {
        int inPort = (int) packet.get(Packet.IN_PORT);
        if (number == CONTROLLER && rule != null) {
            stage.count(Stage.Event.PACKET_INS);
            byte[] frame = packet.bytes();
            channel.announce(Channel.PACKET_IN, ByteBuffer.allocate(34 + frame.length).putInt(-1)
                    .putChar((char) frame.length).put((byte) BY_ACTION).put((byte) rule.table).putLong(rule.cookie)
                    .putLong(PORT_MATCH).putInt(inPort).position(34).put(frame));
        } else if (number != inPort) {
            Port out = ports.get(number == IN_PORT ? inPort : number);
            if (out != null && out.isUp()) {
                packet.countAt(out.sent);
                stage.carry(out, new Packet(packet));
            }
        }
    }
}
