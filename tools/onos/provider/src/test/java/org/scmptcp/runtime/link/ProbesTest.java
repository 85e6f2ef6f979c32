package org.scmptcp.runtime.link;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.onlab.packet.DeserializationException;
import org.onlab.packet.Ethernet;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.LinkKey;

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

    @Test
    void silentLinkIsRetriedAndThenGivenUp() {
        LinkKey link = LinkKey.linkKey(PORT, ConnectPoint.deviceConnectPoint("of:00000000000000a2/1"));
        LinkAges ages = new LinkAges();
        ages.heard(link, 0);
        assertEquals(List.of(), ages.overdue(2_000));
        assertEquals(List.of(link), ages.overdue(4_000));
        ages.heard(link, 9_000);
        assertEquals(List.of(), ages.removeStale(18_000));
        assertEquals(List.of(link), ages.removeStale(20_000));
        assertEquals(List.of(), ages.overdue(21_000));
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
