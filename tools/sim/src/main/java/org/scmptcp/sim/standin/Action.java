package org.scmptcp.sim.standin;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One action of a rule or a packet-out: those of OpenFlow 1.3 and of Open vSwitch that the bundled ONOS can send. */
interface Action {
    int OUTPUT = 0;
    int PUSH_VLAN = 17;
    int POP_VLAN = 18;
    int SET_FIELD = 25;
    int EXPERIMENTER = 0xffff;
    int NICIRA_MOVE = 6;
    int NICIRA_TRACK = 35;
    int NO_TABLE = 0xff;
    /** By the headers that name them in a move. */
    Map<Integer, Integer> MOVED_FIELDS = Map.of(0x0001_4402, Packet.TCP_FLAGS, 0x0001_d204, Packet.CT_STATE,
            0x0001_d604, Packet.CT_MARK, 0x8000_0408, Packet.METADATA);

    /** The rule is null in a packet-out. */
    void apply(Datapath at, Rule rule, Packet packet);

    static Action[] readAll(ByteBuffer in, int from, int to) {
        List<Action> actions = new ArrayList<>();
        for (int at = from; at < to; at += Math.max(Long.BYTES, in.getChar(at + 2))) {
            actions.add(read(in, at));
        }
        return actions.toArray(Action[]::new);
    }

    private static Action read(ByteBuffer in, int at) {
        int type = in.getChar(at);
        if (type == OUTPUT) {
            int port = in.getInt(at + 4);
            return (datapath, rule, packet) -> datapath.output(port, rule, packet);
        } else if (type == PUSH_VLAN || type == POP_VLAN) {
            return set(Packet.VLAN_VID, type == PUSH_VLAN ? Packet.VLAN_PRESENT : 0);
        } else if (type == SET_FIELD) {
            int field = (in.get(at + 6) & 0xff) >> 1;
            long value = in.getLong(at + 8) >>> Long.SIZE - Byte.SIZE * in.get(at + 7);
            return set(field, field == Packet.VLAN_VID ? value | Packet.VLAN_PRESENT : value);
        } else if (type == EXPERIMENTER && in.getChar(at + 8) == NICIRA_MOVE) {
            return move(in, at);
        } else if (type == EXPERIMENTER && in.getChar(at + 8) == NICIRA_TRACK) {
            return track(in, at);
        }
        throw new UnsupportedOperationException("the action " + type);
    }

    private static Action set(int field, long value) {
        if (!Packet.isSettable(field)) {
            throw new UnsupportedOperationException("setting the field " + field);
        }
        return (datapath, rule, packet) -> packet.set(field, value);
    }

    private static Action move(ByteBuffer in, int at) {
        long mask = -1L >>> Long.SIZE - in.getChar(at + 10);
        int fromBit = in.getChar(at + 12);
        int toBit = in.getChar(at + 14);
        int from = MOVED_FIELDS.getOrDefault(in.getInt(at + 16), -1);
        int to = MOVED_FIELDS.getOrDefault(in.getInt(at + 20), -1);
        if (from < 0 || !Packet.isSettable(to)) {
            throw new UnsupportedOperationException("a move between other fields");
        }
        return (datapath, rule, packet) ->
                packet.set(to, packet.get(to) & ~(mask << toBit) | (packet.get(from) >>> fromBit & mask) << toBit);
    }

    /** Tracking keeps a mark for each connection, and takes every segment for valid. */
    private static Action track(ByteBuffer in, int at) {
        boolean commits = (in.getChar(at + 10) & 1) == 1;
        int table = in.get(at + 18) & 0xff;
        Action[] nested = readAll(in, at + 24, at + in.getChar(at + 2));
        return (datapath, rule, packet) -> {
            if (commits) {
                Stream.of(nested).forEach(action -> action.apply(datapath, rule, packet));
                datapath.marks.keep(packet);
            }
            if (table != NO_TABLE) {
                datapath.marks.recall(packet);
                datapath.run(table, packet);
            }
        };
    }
}
