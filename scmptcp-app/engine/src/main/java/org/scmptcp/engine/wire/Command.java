package org.scmptcp.engine.wire;

import com.google.auto.value.AutoValue;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import java.nio.ByteBuffer;
import java.util.Optional;

/** Path control in the middle of a connection, with a counter and a tag. {@code docs/protocol.md} has the layout. */
@AutoValue
public abstract class Command {
    /** Only the counter's low 16 bits travel. The others are signed, once there are any. */
    public static final int MAX_COUNTER = Integer.MAX_VALUE;
    static final int BYTES = 16;
    private static final int SIGNED_BYTES = 8;
    private static final int RELAYED = 0x80;
    private static final int HAS_ADDRESS_ID = 0x02;
    private static final int BACKUP = 0x01;

    public abstract PathControl control();

    /** The recipient's address from which new subflows are to start, if not from the path's own. */
    public abstract Optional<Integer> addressId();

    public abstract boolean backup();

    /** Tells whether the other host passed it on from a join's SYN. */
    public abstract boolean relayed();

    public abstract int counter();

    public static Command of(PathControl control, Optional<Integer> addressId, boolean backup, int counter) {
        return new AutoValue_Command(control, addressId, backup, false, counter);
    }

    /** Reads the option without checking its tag. */
    static Command decode(byte[] bytes, int offset) {
        int flags = Bytes.u8(bytes, offset + 4);
        return new AutoValue_Command(PathControl.decode(Bytes.u8(bytes, offset + 3)),
                Optional.of(Bytes.u8(bytes, offset + 5)).filter(id -> (flags & HAS_ADDRESS_ID) != 0),
                (flags & BACKUP) != 0, (flags & RELAYED) != 0, Bytes.u16(bytes, offset + 6));
    }

    public byte[] encode(Version version, Key clientKey, Key serverKey, boolean toServer) {
        int flags = (relayed() ? RELAYED : 0) | (addressId().isPresent() ? HAS_ADDRESS_ID : 0) | (backup()
                ? BACKUP : 0);
        ByteBuffer option = ByteBuffer.allocate(BYTES).put((byte) Options.MPTCP).put((byte) BYTES)
                .put((byte) version.commandType()).put(control().command()).put((byte) flags)
                .put(addressId().orElse(0).byteValue()).putShort((short) counter());
        byte[] secret = ByteBuffer.allocate(16).putLong(clientKey.secret()).putLong(serverKey.secret()).array();
        byte[] tag = Hashing.hmacSha256(secret).newHasher()
                .putBytes(option.array(), 0, SIGNED_BYTES).putByte((byte) (toServer ? 1 : 0))
                .putBytes(Ints.toByteArray(counter()), 0, counter() >>> Short.SIZE == 0 ? 0 : Short.BYTES)
                .hash().asBytes();
        return option.put(tag, 0, BYTES - SIGNED_BYTES).array();
    }
}
