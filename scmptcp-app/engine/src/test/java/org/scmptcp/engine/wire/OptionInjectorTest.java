package org.scmptcp.engine.wire;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.store.Ends;

class OptionInjectorTest {
    private static final byte[] OPTION = PathControl.open(1, 3).encode(Version.V1);

    private static byte[] synAck(Random random, String options, int payloadBytes) {
        byte[][] addresses = new byte[2][random.nextBoolean() ? 4 : 16];
        Stream.of(addresses).forEach(random::nextBytes);
        Tuple tuple = Tuple.of(random.nextInt(3) - 1,
                Address.of(addresses[0]), random.nextInt(65_536), Address.of(addresses[1]), random.nextInt(65_536));
        return Frames.tcp(Ends.of(tuple, 2, 4), Frames.SYN | Frames.ACK, random.nextInt(), 1, options, payloadBytes);
    }

    @Test
    void givesTheFrameThatASenderWouldHaveBuilt() {
        for (int seed = 0; seed < 20_000; seed++) {
            String options = "01".repeat(seed % 41);
            int payloadBytes = seed % 7;
            Optional<byte[]> injected =
                    OptionInjector.inject(Frames.segment(synAck(new Random(seed), options, payloadBytes)), OPTION);

            assertEquals(seed % 41 <= 36, injected.isPresent());
            if (injected.isPresent()) {
                assertArrayEquals(synAck(new Random(seed), options + "1e04f0b1", payloadBytes), injected.get());
            }
        }
    }

    @Test
    void usesThePaddingAfterTheEndOfTheList() {
        byte[] padded = synAck(new Random(1), "020405b4" + "00".repeat(36), 0);
        assertArrayEquals(synAck(new Random(1), "020405b41e04f0b1" + "00".repeat(32), 0),
                OptionInjector.inject(Frames.segment(padded), OPTION).orElseThrow());
    }

    @Test
    void leavesADamagedSegmentDamaged() {
        byte[] frame = synAck(new Random(1), Frames.SYN_OPTIONS, 10);
        frame[frame.length - 1]++;
        assertFalse(Frames.hasValidChecksums(OptionInjector.inject(Frames.segment(frame), OPTION).orElseThrow()));
    }

    @ParameterizedTest
    @CsvSource({"131200000000000000000000000000000000,0", "1d040000,0", "1e20,0", "020405b4,1400"})
    void declinesWhatIsSignedMalformedOrLarge(String options, int payloadBytes) {
        assertTrue(OptionInjector.inject(Frames.segment(synAck(new Random(1), options, payloadBytes)), OPTION)
                .isEmpty());
    }
}
