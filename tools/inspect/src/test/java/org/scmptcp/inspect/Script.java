package org.scmptcp.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.scmptcp.inspect.capture.CaptureException;

/** The packets between a client, 10.0.0.1, and a server, 10.0.0.2:80. A flow is named by the client's port. */
final class Script {
    static final int FIN = 0x01;
    static final int SYN = 0x02;
    static final int RST = 0x04;
    static final int ACK = 0x10;
    /** The keys of the worked example in docs/protocol.md. */
    static final String CLIENT_KEY = "0102030405060708";
    static final String SERVER_KEY = "1112131415161718";
    static final String OFFER = "1e040101";
    static final String ACCEPT = "1e0c0101" + SERVER_KEY;
    static final String BOTH_KEYS = "1e140101" + CLIENT_KEY + SERVER_KEY;
    static final String JOIN = join(SERVER_KEY);
    static final String JOIN_ANSWER = "1e101000" + "00".repeat(12);
    static final String JOIN_ACK = "1e181000" + "00".repeat(20);
    static final String DATA_ACK = "1e08200100000001";

    final List<byte[]> packets = new ArrayList<>();

    static String token(String key) {
        return Hashing.sha256().hashBytes(Captures.hex(key)).toString().substring(0, 8);
    }

    static String join(String key) {
        return "1e0c1000" + token(key) + "00000000";
    }

    /** The client's SYN has the number 1000, and the server's 5000. */
    Script client(int port, int flags, String options) {
        return segment(true, port, flags, flags == SYN ? 1000 : 1001, flags == SYN ? 0 : 5001, options, 0);
    }

    Script server(int port, int flags, String options) {
        return segment(false, port, flags, (flags & SYN) != 0 ? 5000 : 5001, 1001, options, 0);
    }

    Script handshake(int port, String syn, String synAck, String ack) {
        return client(port, SYN, syn).server(port, SYN | ACK, synAck).client(port, ACK, ack);
    }

    Script connect(int port) {
        return handshake(port, OFFER, ACCEPT, BOTH_KEYS);
    }

    Script join(int port) {
        return handshake(port, JOIN, JOIN_ANSWER, JOIN_ACK).server(port, ACK, DATA_ACK);
    }

    Script close(int port) {
        return client(port, FIN | ACK, DATA_ACK).server(port, FIN | ACK, DATA_ACK).client(port, ACK, "");
    }

    Script segment(boolean fromClient, int port, int flags, int seq, int ack, String optionsHex, int payloadBytes) {
        byte[] options = Captures.hex(optionsHex);
        int header = 20 + (options.length + 3) / 4 * 4;
        int length = 20 + header + payloadBytes;
        packets.add(ByteBuffer.allocate(length).putInt(0x45000000 | length).putInt(0).putInt(0x40060000)
                .putInt(fromClient ? 0x0a000001 : 0x0a000002).putInt(fromClient ? 0x0a000002 : 0x0a000001)
                .putShort((short) (fromClient ? port : 80)).putShort((short) (fromClient ? 80 : port))
                .putInt(seq).putInt(ack).put((byte) (header << 2)).put((byte) flags).putShort((short) 100).putInt(0)
                .put(options).array());
        return this;
    }

    JsonNode inspect() throws CaptureException, IOException {
        return Captures.inspect(Captures.pcap(packets));
    }
}
