package org.scmptcp.engine.store;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Key;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

class ConnectionCodecTest {
    private static final Connection CONNECTION = Connection.builder().id("c").owner("n").revision(3).version(Version.V1)
            .serverKey(Optional.of(new Key(-2))).maxSubflows(Optional.of(5)).commands(6).needsRelay(true).build()
            .with(Subflow.of(
                    Ends.of(Tuple.of(7, Address.parse("10.0.0.1"), 65_535, Address.parse("10.0.0.2"), 80), 2, 4),
                    true, Optional.of(1), SubflowInfo.State.IDLE,
                    Route.of(Graphs.port(1, 9), List.of(Graphs.link(1, 2)), Graphs.port(2, 9))));
    /** Released formats must stay readable, so this text never changes. */
    private static final byte[] FORMAT_2 = Frames.hex(
            "02 000163 00016e 0000000000000003 01 00 01fffffffffffffffe 010000000000000005 0006 01 0001"
            + "0007 00 0a000001ffff 0a0000020050 0000000000000002 0000000000000004 01 010000000000000001 02"
            + "0001 000131 0000000000000009 0000000000000002 000132 0000000000000001 0000000000000009 0123");

    @Test
    void readsBothFormatsAndWhatItWrites() throws IOException {
        assertEquals(CONNECTION, ConnectionCodec.decode(FORMAT_2));
        Connection later = CONNECTION.toBuilder().commands(0x12345).build()
                .with(CONNECTION.subflows().get(0).denyingJoins(true));
        assertEquals(later, ConnectionCodec.decode(ConnectionCodec.encode(later)));
    }

    @Test
    void namesAFormatThatItDoesNotKnow() {
        assertTrue(assertThrows(IOException.class, () -> ConnectionCodec.decode(new byte[] {99})).getMessage()
                .contains("format 99"));
    }

    @Test
    void damagedRecordIsRefusedOrReadAsSomeConnection() throws IOException {
        Random random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 20_000; i++) {
            Connection read;
            try {
                read = ConnectionCodec.decode(Frames.mutate(FORMAT_2, random));
            } catch (IOException e) {
                refused++;
                continue;
            }
            assertEquals(read, ConnectionCodec.decode(ConnectionCodec.encode(read)));
        }
        assertTrue(refused > 1000);
    }
}
