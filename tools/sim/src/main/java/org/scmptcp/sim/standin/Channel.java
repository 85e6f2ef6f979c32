package org.scmptcp.sim.standin;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import org.scmptcp.sim.Timeline;

/** A switch's connection to the controller on loopback. It connects again a second after it was lost. */
final class Channel {
    static final int HELLO = 0;
    static final int PACKET_IN = 10;
    static final int FLOW_REMOVED = 11;
    static final int PORT_STATUS = 12;
    static final int FEATURES_REPLY = 6;
    static final int HEADER_BYTES = 8;

    private static final int VERSION = 4;
    /** Beyond the first, packets for the controller are dropped. Beyond the second, the switch hangs up. */
    private static final int BUSY_BYTES = 1 << 20;
    private static final int MAX_BYTES = 64 << 20;
    private static final int USUAL_BYTES = 4096;
    private static final long RETRY_US = Timeline.seconds(1);

    private final Stage stage;
    private final Consumer<ByteBuffer> taker;
    /** Null while there is no connection. */
    private SelectionKey key;
    private boolean introduced;
    private byte[] incomplete;
    private ByteBuffer out;

    /** The taker gets each whole message, and must not keep its buffer. */
    Channel(Stage stage, Consumer<ByteBuffer> taker) {
        this.stage = stage;
        this.taker = taker;
    }

    static ByteBuffer putAge(ByteBuffer out, long ageUs) {
        return out.putInt((int) (ageUs / 1_000_000)).putInt((int) (ageUs % 1_000_000 * 1000));
    }

    void connect() {
        incomplete = new byte[0];
        out = ByteBuffer.allocate(USUAL_BYTES);
        try {
            SocketChannel socket = SocketChannel.open().setOption(StandardSocketOptions.TCP_NODELAY, true);
            key = socket.configureBlocking(false).register(stage.selector, SelectionKey.OP_CONNECT, this);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        try {
            if (socket().connect(stage.controller)) {
                greet();
            }
        } catch (IOException e) {
            hangUp();
        }
    }

    /** Does what the selector has found possible, with a buffer that holds more than the longest message. */
    void serve(ByteBuffer scratch) {
        try {
            if (key.isConnectable() && socket().finishConnect()) {
                greet();
            } else if (key.isReadable()) {
                read(scratch);
            }
            stage.unflushed.add(this);
        } catch (IOException e) {
            hangUp();
        }
    }

    private void greet() {
        send(HELLO, 0, ByteBuffer.allocate(0));
    }

    private void read(ByteBuffer in) throws IOException {
        if (socket().read(in.clear().put(incomplete)) < 0) {
            throw new IOException("closed by the controller");
        }
        in.flip();
        while (in.remaining() >= HEADER_BYTES && in.remaining() >= in.getChar(in.position() + 2)) {
            int length = Math.max(HEADER_BYTES, in.getChar(in.position() + 2));
            taker.accept(in.slice().limit(length));
            in.position(in.position() + length);
        }
        incomplete = new byte[in.remaining()];
        in.get(incomplete);
    }

    /** Sends what nobody has asked for, once the controller knows the switch. */
    void announce(int type, ByteBuffer body) {
        if (introduced && (type != PACKET_IN || out.position() < BUSY_BYTES)) {
            send(type, 0, body);
        }
    }

    /** The body is all that has been put into its buffer. */
    void send(int type, int xid, ByteBuffer body) {
        int length = HEADER_BYTES + body.position();
        if (out.remaining() < length) {
            out = ByteBuffer.allocate(2 * out.position() + length).put(out.flip());
        }
        out.put((byte) VERSION).put((byte) type).putChar((char) length).putInt(xid).put(body.flip());
        introduced |= type == FEATURES_REPLY;
        stage.unflushed.add(this);
    }

    void flush() {
        if (key == null || !socket().isConnected()) {
            return;
        }
        try {
            if (out.position() > 0) {
                socket().write(out.flip());
                out = out.hasRemaining() || out.capacity() == USUAL_BYTES
                        ? out.compact() : ByteBuffer.allocate(USUAL_BYTES);
            }
            key.interestOps(SelectionKey.OP_READ | (out.position() > 0 ? SelectionKey.OP_WRITE : 0));
            if (out.position() > MAX_BYTES) {
                hangUp();
            }
        } catch (IOException e) {
            hangUp();
        }
    }

    private void hangUp() {
        stage.count(Stage.Event.DISCONNECTS);
        introduced = false;
        try {
            socket().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        key = null;
        stage.time.after(RETRY_US, this::connect);
    }

    private SocketChannel socket() {
        return (SocketChannel) key.channel();
    }
}
