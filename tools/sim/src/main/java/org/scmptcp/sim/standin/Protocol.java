package org.scmptcp.sim.standin;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;

/** Answers the controller's messages to one switch. Whatever a stand-in cannot do, it refuses and counts. */
final class Protocol {
    private static final int ERROR = 1;
    private static final int ECHO = 2;
    private static final int ECHO_REPLY = 3;
    private static final int FEATURES = 5;
    private static final int GET_CONFIG = 7;
    private static final int SET_CONFIG = 9;
    private static final int PACKET_OUT = 13;
    private static final int FLOW_MOD = 14;
    private static final int MULTIPART = 18;
    private static final int BARRIER = 20;
    private static final int ROLE = 24;
    private static final int METER_MOD = 29;

    private static final int DESCRIPTION = 0;
    private static final int FLOW_STATISTICS = 1;
    private static final int PORT_STATISTICS = 4;
    private static final int METER_STATISTICS = 9;
    private static final int METER_FEATURES = 11;
    private static final int PORTS = 13;

    private static final int ADD = 0;
    private static final int DELETE_STRICT = 4;
    private static final int DELETE_METER = 2;
    private static final int BAD_REQUEST = 0x0001_0001;
    private static final int QUOTED_BYTES = 64;
    private static final int MAX_PART_BYTES = 0xffff - Channel.HEADER_BYTES;
    private static final int TABLES = 254;
    /** Statistics of flows, tables and ports. */
    private static final int CAPABILITIES = 7;
    /** One band that drops, with rates of packets, bursts and statistics. */
    private static final long METER_ABILITIES = 2L << Integer.SIZE | 0xe;

    private final Stage stage;
    private final Datapath datapath;
    private boolean admitted;

    Protocol(Stage stage, Datapath datapath) {
        this.stage = stage;
        this.datapath = datapath;
    }

    void take(ByteBuffer in) {
        try {
            obey(in.get(1), in);
        } catch (UnsupportedOperationException e) {
            stage.refuse(e.getMessage());
            datapath.channel.send(ERROR, in.getInt(4), ByteBuffer.allocate(4 + QUOTED_BYTES).putInt(BAD_REQUEST)
                    .put(in.duplicate().rewind().limit(Math.min(in.limit(), QUOTED_BYTES))));
        }
    }

    private void obey(int type, ByteBuffer in) {
        switch (type) {
            case Channel.HELLO:
            case ECHO_REPLY:
            case SET_CONFIG:
                break;
            case ECHO:
            case BARRIER:
                echo(in);
                break;
            case ROLE:
                takeRole(in);
                break;
            case FEATURES:
                reply(in, ByteBuffer.allocate(24).putLong(datapath.id).putInt(0).putInt(TABLES << 24)
                        .putInt(CAPABILITIES).putInt(0));
                break;
            case GET_CONFIG:
                reply(in, ByteBuffer.allocate(4).putInt(0xffff));
                break;
            case PACKET_OUT:
                emit(in);
                break;
            case FLOW_MOD:
                changeRule(in);
                break;
            case METER_MOD:
                datapath.setMeter(in.getInt(12), in.getChar(8) == DELETE_METER ? null : new Meter(in, nowUs()));
                break;
            case MULTIPART:
                replyInParts(in, entries(in.getChar(8)));
                break;
            default:
                throw new UnsupportedOperationException("the message " + type);
        }
    }

    private void echo(ByteBuffer in) {
        reply(in, ByteBuffer.allocate(in.limit()).put(in.position(Channel.HEADER_BYTES)));
    }

    /** With its first role a switch is admitted, and another may connect. */
    private void takeRole(ByteBuffer in) {
        echo(in);
        if (!admitted) {
            admitted = true;
            stage.connectNext();
        }
    }

    private void emit(ByteBuffer in) {
        int frameAt = 24 + in.getChar(16);
        byte[] frame = new byte[in.limit() - frameAt];
        in.position(frameAt).get(frame);
        Packet packet = new Packet(frame, null);
        packet.set(Packet.IN_PORT, in.getInt(12));
        for (Action action : Action.readAll(in, 24, frameAt)) {
            action.apply(datapath, null, packet);
        }
    }

    private void changeRule(ByteBuffer in) {
        stage.count(Stage.Event.FLOW_MODS);
        Rule rule = new Rule(in, nowUs());
        if (in.get(25) == ADD) {
            datapath.add(rule);
        } else if (in.get(25) == DELETE_STRICT) {
            datapath.removeLike(rule);
        } else {
            throw new UnsupportedOperationException("the flow-mod " + in.get(25));
        }
    }

    /** A request for statistics is taken to be for all. */
    private Stream<ByteBuffer> entries(int kind) {
        switch (kind) {
            case DESCRIPTION:
                return Stream.of(text("Nicira, Inc.", 256), text("Open vSwitch", 256), text("3.1.0", 256),
                        text("None", 32), text("stand-in " + datapath.id, 256));
            case FLOW_STATISTICS:
                stage.count(Stage.Event.RULE_POLLS);
                return datapath.rules.stream().map(rule -> rule.statistics(nowUs()));
            case PORT_STATISTICS:
                return datapath.ports.values().stream().map(port -> port.statistics(nowUs()));
            case METER_STATISTICS:
                return datapath.meters.values().stream().map(meter -> meter.statistics(nowUs()));
            case METER_FEATURES:
                return Stream.of(
                        ByteBuffer.allocate(16).putInt(Datapath.MAX_METERS).putLong(METER_ABILITIES).put((byte) 1));
            case PORTS:
                return datapath.ports.values().stream().map(Port::description);
            default:
                throw new UnsupportedOperationException("the request " + kind);
        }
    }

    private static ByteBuffer text(String text, int bytes) {
        return ByteBuffer.allocate(bytes).put(text.getBytes(StandardCharsets.US_ASCII));
    }

    private void replyInParts(ByteBuffer request, Stream<ByteBuffer> entries) {
        char kind = request.getChar(8);
        ByteBuffer part = stage.scratch.clear().putChar(kind).putChar((char) 0).putInt(0);
        entries.forEach(entry -> {
            if (part.position() + entry.capacity() > MAX_PART_BYTES) {
                reply(request, part.putChar(2, (char) 1));
                part.clear().putChar(kind).putChar((char) 0).putInt(0);
            }
            part.put(entry.array());
        });
        reply(request, part);
    }

    /** A reply's type follows its request's. */
    private void reply(ByteBuffer request, ByteBuffer body) {
        datapath.channel.send(request.get(1) + 1, request.getInt(4), body);
    }

    private long nowUs() {
        return stage.time.nowUs();
    }
}
