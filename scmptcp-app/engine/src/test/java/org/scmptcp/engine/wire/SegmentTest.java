package org.scmptcp.engine.wire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.store.Ends;

class SegmentTest {
    private static final Ends IPV6 =
            Ends.of(Tuple.of(-1, Address.parse("2001:db8::1"), 1, Address.parse("2001:db8::2"), 2), 2, 4);

    private static byte[] behindExtension(int type) {
        byte[] plain = Frames.tcp(IPV6, Frames.SYN, 7, 0, "1e040101", 0);
        return Frames.ip(IPV6, type,
                Frames.concat(Frames.hex("0600010400000000"), Arrays.copyOfRange(plain, 54, plain.length)));
    }

    @Test
    void looksPastIpv6ExtensionHeadersButNotIntoFragments() {
        assertEquals(Optional.of(Version.V1), Frames.segment(behindExtension(60)).options().capable());
        assertEquals(Defect.FRAGMENT,
                assertThrows(DefectException.class, () -> Segment.parse(Frame.parse(behindExtension(44)))).defect());
    }

    @Test
    void tcpResetReasonIsNotPathControl() {
        Options options = Frames.segment(Frames.tcp(IPV6, Frames.RST, 7, 0, "1e048001", 0)).options();
        assertEquals(Optional.empty(), options.pathControl());
        assertEquals(Optional.empty(), options.defect());
    }

    @Test
    void keysNeverPrint() {
        assertFalse(new Key(0x1234567812345678L).toString().matches(".*\\d.*"));
    }

    @Test
    void mutatedFramesAreReadOrRefusedAndNothingElse() {
        Random random = new Random(3);
        Talk talk = new Talk(null, Version.V1, 5, 1);
        Fabric fabric = new Fabric(List.of());
        Talk.Leg ipv4 = talk.first(fabric.host(1, "10.0.0.1", 1, 5), fabric.host(1, "10.0.0.2", 1, 5));
        Talk.Leg ipv6 = talk.join(ipv4.from, ipv4.to).between(IPV6);
        List<byte[]> seeds =
                List.of(ipv4.syn(), ipv4.synAck(), ipv4.ack(), ipv6.syn(), ipv6.synAck(), behindExtension(0));
        Set<Defect> defects = EnumSet.noneOf(Defect.class);
        for (int i = 0; i < 200_000; i++) {
            try {
                Frame frame = Frame.parse(Frames.mutate(seeds.get(i % seeds.size()), random));
                Neighbours.isResolution(frame);
                Segment.parse(frame).ifPresent(segment -> {
                    segment.options().defect().ifPresent(defects::add);
                    OptionInjector.inject(segment, PathControl.close(1).encode(Version.V1))
                            .ifPresent(grown -> assertEquals(segment.tuple(), Frames.segment(grown).tuple()));
                });
            } catch (DefectException e) {
                defects.add(e.defect());
            }
        }
        assertEquals(EnumSet.allOf(Defect.class), defects);
    }
}
