package org.scmptcp.sim.standin;

import java.nio.ByteBuffer;

/** A rule, as a flow-mod gave it. */
final class Rule {
    static final int NONE = -1;
    static final int EXPIRED = 1;
    static final int DELETED = 2;

    private static final int MATCH_AT = 48;
    private static final int GO_TO_TABLE = 1;
    private static final int WRITE_METADATA = 2;
    private static final int APPLY_ACTIONS = 4;
    private static final int CLEAR_ACTIONS = 5;
    private static final int METER = 6;

    final long cookie;
    final int table;
    final int priority;
    final int hardTimeoutS;
    final Match match;
    final boolean namesFlow;
    final Tally tally = new Tally();
    int meter = NONE;
    Action[] actions = {};
    long metadata;
    long metadataMask;
    int nextTable = NONE;
    private final char flags;
    private final byte[] instructions;
    private final long sinceUs;

    /** Reads a whole flow-mod, or throws {@link UnsupportedOperationException}. */
    Rule(ByteBuffer in, long nowUs) {
        sinceUs = nowUs;
        cookie = in.getLong(8);
        table = in.get(24) & 0xff;
        hardTimeoutS = in.getChar(28);
        priority = in.getChar(30);
        flags = in.getChar(44);
        match = new Match(in.position(MATCH_AT));
        namesFlow = match.exact(Packet.TCP_SRC) >= 0 && match.tuple().isPresent();
        for (int at = in.position(); at < in.limit(); at += Math.max(Long.BYTES, in.getChar(at + 2))) {
            readInstruction(in, at);
        }
        instructions = new byte[in.remaining()];
        in.get(instructions);
    }

    private void readInstruction(ByteBuffer in, int at) {
        int type = in.getChar(at);
        if (type == GO_TO_TABLE && (in.get(at + 4) & 0xff) > table) {
            nextTable = in.get(at + 4) & 0xff;
        } else if (type == WRITE_METADATA) {
            metadataMask = in.getLong(at + 16);
            metadata = in.getLong(at + 8) & metadataMask;
        } else if (type == APPLY_ACTIONS) {
            actions = Action.readAll(in, at + 8, at + in.getChar(at + 2));
        } else if (type == METER) {
            meter = in.getInt(at + 4);
        } else if (type != CLEAR_ACTIONS) {
            throw new UnsupportedOperationException("the instruction " + type);
        }
    }

    boolean reportsRemoval() {
        return (flags & 1) == 1;
    }

    /** Its entry in a reply with flow statistics. */
    ByteBuffer statistics(long nowUs) {
        ByteBuffer out = ByteBuffer.allocate(MATCH_AT + match.bytes.length + instructions.length);
        Channel.putAge(out.putChar((char) out.capacity()).put((byte) table).put((byte) 0), nowUs - sinceUs);
        out.putChar((char) priority).putInt(hardTimeoutS).putChar(flags).putInt(0).putLong(cookie);
        return out.putLong(tally.frames(nowUs)).putLong(tally.bytes(nowUs)).put(match.bytes).put(instructions);
    }

    /** The body of the message that tells of its removal. */
    ByteBuffer removal(int reason, long nowUs) {
        ByteBuffer out = ByteBuffer.allocate(40 + match.bytes.length);
        out.putLong(cookie).putChar((char) priority).put((byte) reason).put((byte) table);
        Channel.putAge(out, nowUs - sinceUs).putInt(hardTimeoutS);
        return out.putLong(tally.frames(nowUs)).putLong(tally.bytes(nowUs)).put(match.bytes);
    }
}
