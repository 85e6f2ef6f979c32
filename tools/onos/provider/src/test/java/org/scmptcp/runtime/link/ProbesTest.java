package org.scmptcp.runtime.link;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.onlab.packet.DeserializationException;
import org.onlab.packet.Ethernet;
import org.onosproject.net.ConnectPoint;

class ProbesTest {
    private static final ConnectPoint PORT = ConnectPoint.deviceConnectPoint("of:00000000000000a1/4000");

    private final Probes probes = new Probes("secret");

    @Test
    void onlyOurOwnProbesNameTheirSender() {
        assertEquals(Optional.of(PORT), sender(probes.write(PORT)));
        assertEquals(Optional.empty(), sender(new Probes("guess").write(PORT)));
    }

    @Test
    void damagedProbeNeverNamesAnotherSender() {
        Random random = new Random(1);
        for (int i = 0; i < 2_000; i++) {
            byte[] frame = probes.write(PORT);
            frame[14 + random.nextInt(frame.length - 14)] = (byte) random.nextInt();
            assertEquals(PORT, sender(frame).orElse(PORT));
        }
    }

    private Optional<ConnectPoint> sender(byte[] frame) {
        Ethernet parsed;
        try {
            parsed = Ethernet.deserializer().deserialize(frame, 0, frame.length);
        } catch (DeserializationException | RuntimeException e) {
            return Optional.empty();
        }
        return probes.sender(parsed);
    }
}
