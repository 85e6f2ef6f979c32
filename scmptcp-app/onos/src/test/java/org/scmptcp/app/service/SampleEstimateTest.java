package org.scmptcp.app.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.Json;
import org.scmptcp.api.Observation;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.operate.SampleWindow;
import org.scmptcp.engine.operate.SampledPacket;

class SampleEstimateTest {
    /** One that stands for 1 Mbit/s over ten seconds. */
    private static SampledPacket sample(SampledPacket.Kind kind, Integer port, Integer token) {
        return SampledPacket.of(0, kind, Optional.ofNullable(port).map(found -> Rig.ends(1, found).tuple()),
                1_250_000, 1000, Optional.ofNullable(token));
    }

    @Test
    void addsUpEachKindAndSaysWhatItCannotSee() {
        Observation seen = SampleEstimate.of(SampleWindow.of(10_000, 10e6, List.of("of:2"), List.of(
                sample(SampledPacket.Kind.MPTCP, 1, 7), sample(SampledPacket.Kind.OTHER_TCP, 1, null),
                sample(SampledPacket.Kind.MPTCP, 2, 7), sample(SampledPacket.Kind.MPTCP, 3, null),
                sample(SampledPacket.Kind.OTHER_TCP, 4, null), sample(SampledPacket.Kind.OTHER, null, null),
                sample(SampledPacket.Kind.CUT_SHORT, null, null))));

        assertEquals(List.of(4e6, 1e6, 1e6, 1e6, 0.4), List.of(
                seen.mptcpBps(), seen.otherTcpBps(), seen.otherBps(), seen.unreadableBps(), seen.unexplainedShare()));
        assertEquals(List.of(3, 1, 2, 1),
                List.of(seen.mptcpFlows(), seen.otherTcpFlows(), seen.groupedFlows(), seen.connections()));
        assertEquals(2e6, seen.flows().get(0).rateBps());
        String caveats = String.join(" ", seen.caveats());
        Stream.of("One packet in 1000", "40% of the 10.0 Mbit/s", "1 switch", "headers of 1 sample", "1 MPTCP flow")
                .forEach(part -> assertTrue(caveats.contains(part), caveats));
    }

    @Test
    void withoutSamplesNothingIsExplained() {
        Observation seen = SampleEstimate.of(SampleWindow.of(10_000, 1e6, List.of(), List.of()));
        assertEquals(List.of(1.0, Optional.empty()), List.of(seen.unexplainedShare(), seen.samplingRate()));
        Stream.of("mptcpBps", "otherTcpBps", "otherBps", "unreadableBps")
                .forEach(field -> assertTrue(Json.observation(seen).get(field).isNull(), field));
        assertEquals(0, SampleEstimate.of(SampleWindow.of(10_000, 0, List.of(), List.of())).mptcpBps());
    }
}
