package org.scmptcp.engine.fake;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Ints;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.Key;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Version;

/** One MPTCP connection's two hosts. They send what Linux would, through a {@link Fabric}. */
public final class Talk {
    public static final int SERVER_PORT = 5001;

    public final Key clientKey;
    public final Key serverKey;
    private final Fabric fabric;
    private final Version version;
    private final int maxSubflows;
    private final Random random;
    private final Random nonces;
    private int pathIds;

    /** With a limit of 0, the hosts have no agent and announce nothing. */
    public Talk(Fabric fabric, Version version, int maxSubflows, long seed) {
        this(fabric, version, maxSubflows, seed, null);
    }

    public Talk(Fabric fabric, Version version, int maxSubflows, long seed, Key chosenServerKey) {
        this.fabric = fabric;
        this.version = version;
        this.maxSubflows = maxSubflows;
        random = new Random(seed);
        nonces = new Random(~seed);
        clientKey = new Key(random.nextLong());
        serverKey = Objects.requireNonNullElse(chosenServerKey, new Key(random.nextLong()));
    }

    /** The first subflow, not yet opened. */
    public Leg first(Nic client, Nic server) {
        boolean v1 = version == Version.V1;
        String type = v1 ? "0101" : "0081";
        return new Leg(client, server, v1 ? "1e04" + type : "1e0c" + type + hex(clientKey),
                "1e0c" + type + hex(serverKey), "1e14" + type + hex(clientKey) + hex(serverKey));
    }

    /** A join, not yet opened, to the host that has the given key. */
    public Leg join(Nic from, Nic to, Key receiverKey) {
        Key openerKey = receiverKey.equals(serverKey) ? clientKey : serverKey;
        int openerNonce = nonces.nextInt();
        int receiverNonce = nonces.nextInt();
        Leg leg = new Leg(from, to, "1e0c1000" + hex(receiverKey.token(version)) + hex(openerNonce),
                "1e101000" + hmac(receiverKey, openerKey, receiverNonce, openerNonce, 8) + hex(receiverNonce),
                "1e181000" + hmac(openerKey, receiverKey, openerNonce, receiverNonce, 20));
        leg.openedByServer = !receiverKey.equals(serverKey);
        return leg;
    }

    /** A join by someone who has seen the server's token, and has no key. The server answers it as any other. */
    public Leg forgedJoin(Nic from, Nic server) {
        Leg leg = join(from, server);
        leg.ackOptions = Frames.TIMESTAMPS + "1e181000" + hex(nonces.nextInt()).repeat(5);
        return leg;
    }

    public Leg join(Nic client, Nic server) {
        return join(client, server, serverKey);
    }

    /** The commands that an interface has received, with their tags checked. */
    public List<Command> commands(Nic nic, boolean server) {
        List<Command> commands = new ArrayList<>();
        for (byte[] frame : nic.received) {
            Frames.segment(frame).options().command().ifPresent(command -> {
                assertTrue(Frames.hasValidChecksums(frame));
                assertArrayEquals(command.encode(version, clientKey, serverKey, server),
                        Arrays.copyOfRange(frame, frame.length - 16, frame.length));
                commands.add(command);
            });
        }
        return commands;
    }

    private static String hex(Key key) {
        return hex((int) (key.secret() >> 32)) + hex((int) key.secret());
    }

    private static String hex(int number) {
        return BaseEncoding.base16().lowerCase().encode(Ints.toByteArray(number));
    }

    /** By the JDK, without the code under test. */
    private String hmac(Key own, Key other, int ownNonce, int otherNonce, int bytes) {
        try {
            Mac mac = Mac.getInstance(version == Version.V0 ? "HmacSHA1" : "HmacSHA256");
            mac.init(new SecretKeySpec(Frames.hex(hex(own) + hex(other)), mac.getAlgorithm()));
            return BaseEncoding.base16().lowerCase()
                    .encode(mac.doFinal(Frames.hex(hex(ownNonce) + hex(otherNonce))), 0, bytes);
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    /** One subflow. A test may change its fields before it opens it. */
    public final class Leg {
        public final Nic from;
        public final Nic to;
        public final int pathId = ++pathIds;
        public Ends ends;
        public Ends back;
        public int seq = random.nextInt();
        public String synOptions;
        public String synAckOptions;
        public String ackOptions;
        /** What the SYN/ACK said when it arrived. */
        public Optional<PathControl> control = Optional.empty();
        private boolean openedByServer;

        Leg(Nic from, Nic to, String syn, String synAck, String ack) {
            this.from = from;
            this.to = to;
            between(from.to(to, 1024 + random.nextInt(60_000), SERVER_PORT));
            String info = String.format("1e05%s%02x%02x", version == Version.V1
                    ? "f0" : "83", pathId % 16, maxSubflows);
            synOptions = Frames.SYN_OPTIONS + syn + (maxSubflows > 0 ? info : "");
            synAckOptions = Frames.SYN_OPTIONS + synAck;
            ackOptions = Frames.TIMESTAMPS + ack;
        }

        public Leg between(Ends newEnds) {
            ends = newEnds;
            back = ends.toward(Direction.REVERSE);
            return this;
        }

        public byte[] syn() {
            return Frames.tcp(ends, Frames.SYN, seq, 0, synOptions, 0);
        }

        public byte[] synAck() {
            return Frames.tcp(back, Frames.SYN | Frames.ACK, ~seq, seq + 1, synAckOptions, 0);
        }

        public byte[] ack() {
            return Frames.tcp(ends, Frames.ACK, seq + 1, ~seq + 1, ackOptions, 0);
        }

        public byte[] data(Direction direction, int offset) {
            boolean forward = direction == Direction.FORWARD;
            return Frames.tcp(forward ? ends : back, Frames.ACK, (forward ? seq : ~seq) + 1 + offset,
                    (forward ? ~seq : seq) + 1, Frames.TIMESTAMPS + "1e08200100000001", 100);
        }

        /** A subflow's FIN, from a host that has sent no data. */
        public byte[] fin(Direction direction) {
            return last(direction, Frames.FIN | Frames.ACK, Frames.TIMESTAMPS);
        }

        /** A RST that ends only this subflow. */
        public byte[] reset(Direction direction) {
            return last(direction, Frames.RST | Frames.ACK, "");
        }

        /** A RST that ends the whole connection. */
        public byte[] fastClose(Direction direction) {
            boolean toServer = (direction == Direction.FORWARD) != openedByServer;
            return last(direction, Frames.RST | Frames.ACK, "1e0c7000" + hex(toServer ? serverKey : clientKey));
        }

        private byte[] last(Direction direction, int flags, String options) {
            boolean forward = direction == Direction.FORWARD;
            return Frames.tcp(forward ? ends : back, flags, (forward ? seq : ~seq) + 1, (forward ? ~seq : seq) + 1,
                    options, 0);
        }

        /** Sends both FINs, and waits for the rules to go. */
        public void close() {
            fabric.carry(from, to, fin(Direction.FORWARD));
            fabric.carry(to, from, fin(Direction.REVERSE));
            fabric.time.run(Fabric.STEER_MS);
        }

        /** Goes through the handshake, and waits for the rules. */
        public Leg open() {
            shake();
            fabric.time.run(Fabric.STEER_MS);
            return this;
        }

        /** Goes through the handshake, checking that nothing but a command changes. */
        public Leg shake() {
            assertArrayEquals(syn(), fabric.carry(from, to, syn()));
            byte[] answer = fabric.carry(to, from, synAck());
            control = Frames.segment(answer).options().pathControl();
            assertTrue(control.isPresent() ? Frames.hasValidChecksums(answer) : Arrays.equals(synAck(), answer));
            assertArrayEquals(ack(), fabric.carry(from, to, ack()));
            return this;
        }

        /** Sends data until a roll call has found the flow and it has its rules. */
        public Leg sendUntilSteered() {
            for (int sent = 0; !fabric.tables.steers(from.port, ends); sent++) {
                assertTrue(sent < 100, "it was not steered within two roll calls");
                fabric.send(from, data(Direction.FORWARD, 0), 1500);
                fabric.time.run(100);
            }
            fabric.time.run(Fabric.STEER_MS);
            return this;
        }

        /** The switches that data crosses now. */
        public List<String> path() {
            fabric.carry(from, to, data(Direction.FORWARD, 0));
            return to.lastPath();
        }

        /** Checks that both directions take one path, by rules of their own, and are not copied. */
        public void assertSteered() {
            int before = fabric.packetIns;
            boolean onlySteered = fabric.tables.onlySteered;
            fabric.tables.onlySteered = true;
            List<String> path = path();
            fabric.carry(to, from, data(Direction.REVERSE, 0));
            fabric.tables.onlySteered = onlySteered;
            assertEquals(Lists.reverse(path), from.lastPath());
            assertEquals(before, fabric.packetIns, "packets that went to the controller");
        }

        /**
         * Sends a frame each way at each period, for as long as it is to go on, and then waits for the last.
         *
         * @return the times at which those were sent that did not arrive exactly once
         */
        public SortedSet<Long> losses(BooleanSupplier goesOn, LongSupplier periodMs) {
            from.received.clear();
            to.received.clear();
            List<Long> times = new ArrayList<>();
            for (; goesOn.getAsBoolean(); fabric.time.run(periodMs.getAsLong())) {
                fabric.send(from, data(Direction.FORWARD, times.size()));
                fabric.send(to, data(Direction.REVERSE, times.size()));
                times.add(fabric.time.nowMs());
            }
            fabric.time.run(200);
            SortedSet<Long> lost = new TreeSet<>();
            for (Nic nic : List.of(from, to)) {
                Multiset<Integer> got = HashMultiset.create(Lists.transform(nic.received,
                        frame -> Frames.segment(frame).seq() - (nic == to ? seq : ~seq) - 1));
                IntStream.range(0, times.size()).filter(i -> got.count(i) != 1).forEach(i -> lost.add(times.get(i)));
            }
            return lost;
        }

        /** The same at every millisecond, for so long. */
        public SortedSet<Long> losses(int ms) {
            long endMs = fabric.time.nowMs() + ms;
            return losses(() -> fabric.time.nowMs() < endMs, () -> 1);
        }

        /** Keeps sending, with acknowledgements coming back, for as long as the supplier gives a rate. */
        public void stream(Direction direction, DoubleSupplier bps) {
            boolean forward = direction == Direction.FORWARD;
            fabric.time.every(100, () -> {
                long bytes = (long) (bps.getAsDouble() / 80);
                if (bytes > 0) {
                    fabric.send(forward ? from : to, data(direction, 0), bytes);
                    fabric.send(forward ? to : from, data(direction.opposite(), 0), bytes / 40);
                }
            });
        }
    }
}
