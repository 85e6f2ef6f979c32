package org.scmptcp.engine.balance;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.wire.PathInfo;

/** Figures 9 and 10 of Jiang, Wu, Li and Wu (IEEE Access, 2018), with their misprints mended. */
class PaperFiguresTest {
    private static final byte[] FIGURE_9 = Frames.hex(
            "8acaa5c07d4d06ffd5a5609508004500005091954000 40068ed30a00031f0a000321"
            + "b3081389524c975a00000000f00272101a820000"
            + "020405b40402080a004406cf0000000001030309 1e0c00816bf069ea64368136 1e05830105000000");
    private static final byte[] FIGURE_10 = Frames.hex(
            "06ffd5a560958acaa5c07d4d08004500004c00000000 ff06a16c0a0003210a00031f"
            + "1389b3081d306cac524c975be0126f90c7690000"
            + "020405b40402080a0044082b004406cf01030309 1e0c0081ca12fad7be022cdc 1e0480b1");

    @Test
    void answersFigureNineWithFigureTen() {
        // Four paths of two hops, so that three more subflows are worth having.
        Fabric fabric = new Fabric(IntStream.rangeClosed(3, 6).boxed()
                .flatMap(middle -> Stream.of(Graphs.link(1, middle), Graphs.link(middle, 2))).collect(toList()));
        Nic client = fabric.host(1, "10.0.3.31", 1e9);
        Nic server = fabric.host(2, "10.0.3.33", 1e9);
        Ends ends = Ends.of(Frames.segment(FIGURE_9));
        fabric.tell((engine, nowMs) -> engine.hostSeen(nowMs, HostKey.of(ends.dstMac(), -1), server.port));
        fabric.tell((engine, nowMs) -> engine.hostSeen(nowMs, HostKey.of(ends.srcMac(), -1), client.port));
        // The SYN/ACK as the server sent it, with checksums computed here and not taken from the figure.
        byte[] answer = Frames.tcp(ends.toward(Direction.REVERSE), Frames.SYN | Frames.ACK, 0x1d306cac, 0x524c975b,
                "020405b40402080a0044082b004406cf01030309 1e0c0081ca12fad7be022cdc", 0);
        ByteBuffer.wrap(answer).putShort(20, (short) 0).put(22, (byte) 0xff).putShort(48, (short) 0x6f90);
        Frames.setChecksums(answer);

        assertEquals(Optional.of(PathInfo.of(1, 5)), Frames.segment(FIGURE_9).options().pathInfo());
        assertArrayEquals(FIGURE_9, fabric.carry(client, server, FIGURE_9));
        assertArrayEquals(FIGURE_10, fabric.carry(server, client, answer));
    }
}
