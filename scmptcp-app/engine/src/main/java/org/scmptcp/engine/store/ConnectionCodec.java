package org.scmptcp.engine.store;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Key;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/** A connection as bytes, for the disk and for other nodes. They hold the keys, so they are secret too. */
public final class ConnectionCodec {
    /** The first byte of every record. A change of layout takes a new number, and keeps a reader for the old. */
    private static final int FORMAT = 3;
    /**
     * Release 0.1.0's. It counts commands in 16 bits, a subflow ends in its rules' priority and not in a flag, and
     * nothing follows the subflows.
     */
    private static final int FIRST_FORMAT = 2;
    private static final int MAX_HOPS = 10_000;
    private static final int USUAL_BYTES = 1024;

    private ConnectionCodec() {
    }

    public static byte[] encode(Connection connection) {
        ByteArrayDataOutput out = ByteStreams.newDataOutput(USUAL_BYTES);
        out.writeByte(FORMAT);
        out.writeUTF(connection.id());
        out.writeUTF(connection.owner());
        out.writeLong(connection.revision());
        out.writeByte(connection.version().number());
        writeOptional(out, connection.clientKey().map(Key::secret));
        writeOptional(out, connection.serverKey().map(Key::secret));
        writeOptional(out, connection.maxSubflows());
        out.writeInt(connection.commands());
        out.writeBoolean(connection.needsRelay());
        out.writeShort(connection.subflows().size());
        connection.subflows().forEach(subflow -> write(out, subflow));
        out.writeByte(connection.dscp());
        out.writeBoolean(connection.firstTuple().isPresent());
        connection.firstTuple().ifPresent(tuple -> write(out, tuple));
        return out.toByteArray();
    }

    /**
     * Reads what {@link #encode} wrote.
     *
     * @throws IOException if the record is damaged, or of a format that this release does not know
     */
    public static Connection decode(byte[] bytes) throws IOException {
        DataInput in = new DataInputStream(new ByteArrayInputStream(bytes));
        int format = in.readUnsignedByte();
        if (format < FIRST_FORMAT || format > FORMAT) {
            throw new IOException(
                    "a connection record has format " + format + ", and this release reads up to " + FORMAT);
        }
        Connection.Builder connection = Connection.builder().id(in.readUTF()).owner(in.readUTF())
                .revision(in.readLong())
                .version(readEnum(in, Version.values()))
                .clientKey(readOptional(in).map(Key::new))
                .serverKey(readOptional(in).map(Key::new))
                .maxSubflows(readOptional(in).map(Long::intValue))
                .commands(format == FIRST_FORMAT ? in.readUnsignedShort() : in.readInt() & Integer.MAX_VALUE)
                .needsRelay(in.readBoolean());
        List<Subflow> subflows = new ArrayList<>();
        for (int left = within(in.readUnsignedShort(), Connection.MAX_SUBFLOWS, "subflows"); left > 0; left--) {
            Subflow subflow = readSubflow(in);
            if (format == FIRST_FORMAT) {
                in.readUnsignedShort();
            }
            subflows.add(subflow.denyingJoins(format != FIRST_FORMAT && in.readBoolean()));
        }
        Optional<Tuple> first = subflows.stream().findFirst().map(subflow -> subflow.ends().tuple());
        if (format != FIRST_FORMAT) {
            connection.dscp(in.readUnsignedByte());
            first = in.readBoolean() ? Optional.of(readTuple(in)) : Optional.empty();
        }
        return connection.subflows(subflows).firstTuple(first).build();
    }

    private static void write(ByteArrayDataOutput out, Tuple tuple) {
        out.writeShort(tuple.vlan());
        out.writeBoolean(tuple.src().isIpv6());
        out.write(tuple.src().bytes());
        out.writeShort(tuple.srcPort());
        out.write(tuple.dst().bytes());
        out.writeShort(tuple.dstPort());
    }

    private static void write(ByteArrayDataOutput out, Subflow subflow) {
        write(out, subflow.ends().tuple());
        out.writeLong(subflow.ends().srcMac());
        out.writeLong(subflow.ends().dstMac());
        out.writeBoolean(subflow.openedByServer());
        writeOptional(out, subflow.pathId());
        out.writeByte(subflow.state().ordinal());
        Route route = subflow.route();
        out.writeShort(route.hops());
        for (int i = 0; i <= route.hops(); i++) {
            out.writeUTF(route.inPort(i).switchId());
            out.writeLong(route.inPort(i).number());
            out.writeLong(route.outPort(i).number());
        }
        out.writeBoolean(subflow.deniesJoins());
    }

    private static Tuple readTuple(DataInput in) throws IOException {
        int vlan = in.readShort();
        int length = in.readBoolean() ? 16 : 4;
        return Tuple.of(vlan,
                readAddress(in, length), in.readUnsignedShort(), readAddress(in, length), in.readUnsignedShort());
    }

    private static Subflow readSubflow(DataInput in) throws IOException {
        return Subflow.of(Ends.of(readTuple(in), in.readLong(), in.readLong()), in.readBoolean(),
                readOptional(in).map(Long::intValue), readEnum(in, SubflowInfo.State.values()), readRoute(in));
    }

    private static Route readRoute(DataInput in) throws IOException {
        int hops = within(in.readUnsignedShort(), MAX_HOPS, "hops");
        Port source = Port.of(in.readUTF(), in.readLong());
        Port out = Port.of(source.switchId(), in.readLong());
        List<Link> links = new ArrayList<>();
        while (links.size() < hops) {
            Port next = Port.of(in.readUTF(), in.readLong());
            links.add(Link.of(out, next));
            out = Port.of(next.switchId(), in.readLong());
        }
        return Route.of(source, links, out);
    }

    private static Address readAddress(DataInput in, int length) throws IOException {
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return Address.of(bytes);
    }

    private static void writeOptional(ByteArrayDataOutput out, Optional<? extends Number> value) {
        out.writeBoolean(value.isPresent());
        value.ifPresent(number -> out.writeLong(number.longValue()));
    }

    private static Optional<Long> readOptional(DataInput in) throws IOException {
        return in.readBoolean() ? Optional.of(in.readLong()) : Optional.empty();
    }

    private static <T> T readEnum(DataInput in, T[] values) throws IOException {
        return values[within(in.readUnsignedByte(), values.length - 1, "for a version or state")];
    }

    private static int within(int value, int max, String what) throws IOException {
        if (value > max) {
            throw new IOException("a connection record has " + value + " " + what + ", and the limit is " + max);
        }
        return value;
    }
}
