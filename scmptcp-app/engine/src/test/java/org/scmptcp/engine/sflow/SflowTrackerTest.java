package org.scmptcp.engine.sflow;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.engine.load.FlowSample;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.load.RateMeter;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;

class SflowTrackerTest {
    private static final Address AGENT = Address.parse("192.0.2.1");
    private static final Address OTHER = Address.parse("192.0.2.2");
    private static final long BITS_32 = 0xffffffffL;
    private static final long BYTES_PER_MS = 100_000;
    private static final double BPS = BYTES_PER_MS * 8000;

    private final List<PortReading> readings = new ArrayList<>();
    private final List<FlowSample> samples = new ArrayList<>();
    private final SflowTracker tracker = new SflowTracker(readings::add, samples::add);

    @BeforeEach
    void knowTwoBridges() {
        tracker.setSwitches(List.of(bridge(2), bridge(3)));
    }

    @Test
    void mapsTheBridgesOfOneOpenVswitch() throws IOException, SflowException {
        for (Datagram datagram : SflowDecoderTest.decodeAll(SflowDecoderTest.OPEN_VSWITCH)) {
            tracker.receive(datagram.uptimeMs(), AGENT, datagram);
        }
        assertEquals(List.of(0L, 31_801L, 1_870_397L), readings.stream()
                .filter(reading -> reading.port().equals(Port.of("s3", 1)) && reading.sentBytes() >= 0).limit(3)
                .map(reading -> reading.sentBytes() == 0 ? 0 : reading.sentBytes() + 78).collect(toList()));
        assertEquals(Set.of("s3/1 s3/4", "s3/4 s3/1", "s2/1 s2/3", "s2/3 s2/1"),
                samples.stream().filter(sample -> sample.outPort().isPresent())
                        .map(sample -> sample.inPort().orElseThrow() + " " + sample.outPort().get()).collect(toSet()));
        assertEquals(0, tracker.counted(SflowCounter.RESTARTS) + tracker.counted(SflowCounter.STALE));
    }

    @Test
    void aBridgeDoesNotSpeakForTheExitOfAnother() {
        tracker.receive(0, AGENT, datagram(0, 0, record(1, 0).build()));
        tracker.receive(0, AGENT, datagram(1, 0,
                record(1, 0).ifIndex(8).openFlowPort(Optional.of(OpenFlowPort.of(3, 1))).build()));
        tracker.receive(0, AGENT, sampled(7, 8));

        FlowSample sample = Iterables.getOnlyElement(samples);
        assertEquals(List.of(Optional.of(Port.of("s2", 1)), Optional.empty(), 64_000L, 256),
                List.of(sample.inPort(), sample.outPort(), sample.representedBytes(), sample.header().length));
    }

    @Test
    void mapsOtherSwitchesByTheirTables() {
        tracker.setSwitches(List.of(KnownSwitch.of(
                "box", Set.of(AGENT), Set.of(OTHER), Optional.of(0L), Optional.empty(), Map.of(7L, 70L, 8L, 80L))));
        tracker.receive(0, OTHER, sampled(7, 8));
        tracker.receive(0, OTHER, datagram(0, 0, record(1, 0).openFlowPort(Optional.empty()).build()));
        tracker.receive(0, OTHER, datagram(1, 0, record(1, 0).ifIndex(8).build()));

        assertEquals(Optional.of(Port.of("box", 80)), Iterables.getOnlyElement(samples).outPort());
        assertEquals(Set.of(Port.of("box", 70)), readings.stream().map(PortReading::port).collect(toSet()));
        assertEquals(1, tracker.counted(SflowCounter.UNKNOWN_AGENT));
    }

    @Test
    void countsWhatItRefusesByReason() {
        InterfaceCounters counters = record(1, 0).build();
        tracker.receive(0, AGENT, new byte[8], 8);
        tracker.receive(0, AGENT, Datagram.of(OTHER, 0, 0, 0, List.of(counters), List.of()));
        tracker.receive(0, OTHER, datagram(0, 0, counters));
        tracker.receive(0, AGENT,
                datagram(0, 0, record(1, 0).openFlowPort(Optional.of(OpenFlowPort.of(9, 1))).build()));

        assertEquals(List.of(), readings);
        List.of(SflowCounter.MALFORMED, SflowCounter.UNKNOWN_AGENT, SflowCounter.WRONG_SOURCE,
                SflowCounter.UNKNOWN_PORT).forEach(counter -> assertEquals(1, tracker.counted(counter)));
    }

    /** Each run starts just before the sequence number, the uptime and all counters wrap. */
    @ParameterizedTest
    @CsvSource({"997, 900, -1", "1000, 240, -1", "997, 900, 4294967295"})
    void ratesSurviveWrapJitterLossDuplicatesAndReordering(long periodMs, int jitterMs, long octetMask) {
        Random random = new Random(periodMs + octetMask);
        for (int run = 0; run < 100; run++) {
            long startMs = run * 1_000_000L;
            long first = -1 - random.nextInt(30);
            List<Map.Entry<Long, Datagram>> arrivals = new ArrayList<>();
            for (long i = first; i < first + 60; i++) {
                long octets = i * periodMs * BYTES_PER_MS & octetMask;
                Datagram datagram = datagram(0, i * periodMs, record(i, octets).outDiscards(i * 3 & BITS_32)
                        .outUnicastPackets(i * 10 & BITS_32).outBroadcastPackets(i * 2 & BITS_32).build());
                long sentMs = startMs + (i - first) * periodMs;
                boolean end = i == first || i == first + 59;
                if (end || random.nextInt(5) > 0) {
                    long dueMs = end ? sentMs : sentMs + random.nextInt(jitterMs);
                    arrivals.add(Map.entry(dueMs, datagram));
                    arrivals.add(Map.entry(dueMs + random.nextInt(3000), datagram));
                }
            }
            readings.clear();
            arrivals.sort(Comparator.comparing(Map.Entry::getKey));
            arrivals.forEach(arrival -> tracker.receive(arrival.getKey(), AGENT, arrival.getValue()));

            rates().forEach(bps -> assertEquals(BPS, bps, BPS * 0.02));
            PortReading last = Iterables.getLast(readings);
            assertEquals(List.of(59 * periodMs * BYTES_PER_MS, 59 * periodMs * BYTES_PER_MS, 59 * 12L, 59 * 3L),
                    List.of(last.sentBytes(), last.receivedBytes(), last.sentPackets(), last.droppedPackets()));
            assertEquals(startMs + 59 * periodMs, last.atMs());
        }
    }

    @Test
    void aRestartNeverGivesAFalseRateAndMeasuringResumes() {
        Random random = new Random(2);
        for (int run = 0; run < 300; run++) {
            long startMs = run * 1_000_000L;
            // Older than the silence is long: otherwise a reset can look like lost records.
            long ageS = 30 + (random.nextLong() >>> 34 + random.nextInt(30));
            boolean clockRestarts = random.nextBoolean();
            boolean countersRestart = !clockRestarts || random.nextBoolean();
            int silentS = random.nextInt(20);
            readings.clear();
            for (long s = 0; s < 5; s++) {
                poll(startMs + s * 1000, (ageS + s) * 1000, ageS + s, ageS + s);
            }
            for (long s = 5 + silentS; s < 10 + silentS; s++) {
                poll(startMs + s * 1000, (clockRestarts ? s - 4 : ageS + s) * 1000, s - 4,
                        countersRestart ? s - 4 : ageS + s);
            }
            List<Double> rates = rates();
            assertEquals(8, rates.size());
            rates.forEach(bps -> assertEquals(BPS, bps));
        }
    }

    @Test
    void anOvertakenRecordIsDropped() {
        poll(0, 0, 0, 0);
        poll(2000, 2000, 2, 2);
        poll(2600, 1000, 1, 1);
        poll(3000, 3000, 3, 3);
        assertEquals(List.of(BPS, BPS), rates());
        assertEquals(1, tracker.counted(SflowCounter.STALE));
    }

    @Test
    void anUptimeThatSlipsByASecondDoesNoHarm() {
        long[] uptimesS = {0, 1, 3, 3, 4, 6, 7, 7};
        for (int s = 0; s < uptimesS.length; s++) {
            poll(s * 1000 + s % 2 * 100, uptimesS[s] * 1000, s, s);
        }
        assertEquals(7, rates().size());
        rates().forEach(bps -> assertEquals(BPS, bps, BPS / 100));
    }

    @Test
    void anUnknownCounterGivesNoRate() {
        poll(0, 0, 0, 0);
        tracker.receive(1000, AGENT, datagram(0, 1000, record(1, InterfaceCounters.UNKNOWN).build()));
        tracker.receive(2000, AGENT, datagram(0, 2000, record(2, InterfaceCounters.UNKNOWN).build()));
        poll(3000, 3000, 3, 3);
        poll(4000, 4000, 4, 4);
        assertEquals(List.of(BPS), rates());
        assertEquals(0, Iterables.getLast(readings).droppedPackets());
    }

    @Test
    void forgetsThePortThatIsSilentLongest() {
        for (int port = 1; port <= SflowTracker.MAX_PORTS + 1; port++) {
            tracker.receive(0, AGENT, datagram(0, 0,
                    record(0, 0).ifIndex(port).openFlowPort(Optional.of(OpenFlowPort.of(2, port))).build()));
        }
        tracker.receive(0, AGENT, sampled(1, 2));
        assertEquals(Optional.empty(), Iterables.getOnlyElement(samples).inPort());
        readings.clear();
        poll(1000, 1000, 1, 1);
        assertEquals(0, Iterables.getLast(readings).sentBytes());
        assertTrue(tracker.counted(SflowCounter.PORT_LIMIT) > 0);
    }

    @ParameterizedTest
    @CsvSource({"1500", "2700", "8700"})
    void aStallOfTheCollectorGivesNoRateThatIsTooHigh(long stallMs) {
        for (long second = 1; second < 20; second++) {
            poll(Math.max(second * 1000, second < 5 ? 0 : 5000 + stallMs), second * 1000, second, second);
        }
        assertEquals(BPS, Collections.max(rates()), BPS / 100);
    }

    /** The rates that the load model finds in the readings. */
    private List<Double> rates() {
        RateMeter meter = new RateMeter();
        List<Double> rates = new ArrayList<>();
        for (PortReading reading : readings) {
            if (meter.read(reading.atMs(), reading.sentBytes(), reading.clockMs())) {
                rates.add(meter.bps());
            }
        }
        return rates;
    }

    private void poll(long nowMs, long uptimeMs, long sequence, long trafficS) {
        tracker.receive(nowMs, AGENT, datagram(0, uptimeMs, record(sequence, trafficS * 1000 * BYTES_PER_MS).build()));
    }

    private static KnownSwitch bridge(long id) {
        return KnownSwitch.of("s" + id, Set.of(AGENT), Set.of(AGENT), Optional.empty(), Optional.of(id), Map.of());
    }

    private static InterfaceCounters.Builder record(long sequence, long octets) {
        return InterfaceCounters.builder().sequence(sequence & BITS_32).ifIndex(7).inOctets(octets).outOctets(octets)
                .outUnicastPackets(0).outBroadcastPackets(0).outMulticastPackets(InterfaceCounters.UNKNOWN)
                .outDiscards(InterfaceCounters.UNKNOWN).openFlowPort(Optional.of(OpenFlowPort.of(2, 1)));
    }

    private static Datagram datagram(long subAgent, long uptimeMs, InterfaceCounters counters) {
        return Datagram.of(AGENT, subAgent, 0, uptimeMs & BITS_32, List.of(counters), List.of());
    }

    private static Datagram sampled(long in, long out) {
        return Datagram.of(AGENT, 0, 0, 0, List.of(), List.of(PacketSample.of(64, in, out, 1000, new byte[900])));
    }
}
