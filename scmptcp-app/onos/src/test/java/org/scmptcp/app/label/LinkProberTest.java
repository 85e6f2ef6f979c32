package org.scmptcp.app.label;

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;
import static org.mockito.Mockito.withSettings;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.app.pipeline.Probe;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.store.RecordFile;
import org.scmptcp.app.testing.Loops;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.label.Filter;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.settings.Prefix;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Address;

/** Probes one direction of a link, and keeps the verdicts as a term does. */
class LinkProberTest {
    private static final Port END = Rig.LINK.dst();
    private static final Filter UNLABELLED = Filter.builder().inPort(END.number()).build();
    private static final long HOUR_MS = 3_600_000;

    private final Engine engine = mock(Engine.class, withSettings().stubOnly());
    private final LinkLoad load = mock(LinkLoad.class, withSettings().stubOnly());
    private final Map<String, List<Filter>> given = new HashMap<>();
    private final List<Probe> sent = new ArrayList<>();
    private final Random random = new Random(1);
    private Predicate<Probe> passes = probe -> true;
    private RecordFile records;
    private FilterStore filters;
    private LinkProber prober;
    private long nowMs;

    @BeforeEach
    void start(@TempDir Path folder) {
        when(engine.settings()).thenReturn(Settings.DEFAULTS);
        when(engine.topology()).thenReturn(Rig.TOPOLOGY);
        when(engine.load(any())).thenReturn(load);
        when(engine.filtersChanged(anyLong(), any(), any())).thenAnswer(call -> {
            given.put(call.getArgument(1), call.getArgument(2));
            return List.of();
        });
        records = new RecordFile(folder.resolve("records"), new FaultLog());
        beginTerm();
    }

    @AfterEach
    void close() {
        records.close();
    }

    private void beginTerm() {
        given.clear();
        filters = new FilterStore(records, Loops.immediate(engine));
        filters.start();
        prober = new LinkProber((port, frame) -> sent.add(Probe.in(ByteBuffer.wrap(frame)).orElseThrow()), filters);
        prober.follow(END.switchId(), Set.of(END.number()), nowMs);
    }

    private void run(long forMs) {
        for (long untilMs = nowMs + forMs; nowMs < untilMs; nowMs += LinkProber.STEP_MS) {
            int before = sent.size();
            prober.step(engine, nowMs);
            sent.subList(before, sent.size()).stream().filter(passes).forEach(probe -> prober.heard(END, probe, nowMs));
        }
    }

    private void assertCondemned(String cause) {
        assertEquals(Map.of(END.switchId(), List.of(UNLABELLED)), given);
        String problem = filters.warning(Rig.TOPOLOGY).orElseThrow().problem();
        assertTrue(problem.contains(Rig.LINK + ", which " + cause), problem);
    }

    private static boolean isShort(Probe probe) {
        return probe.frame().length < 100;
    }

    @Test
    void aSoundLinkCostsOneFrameWhenItComesAndOneAtEachRecheck() {
        run(LinkProber.RECHECK_MS);
        assertEquals(List.of(Probe.FULL_LABELLED), sent);
        assertEquals(1518, Probe.FULL_LABELLED.frame().length);
        run(1000);
        prober.follow(END.switchId(), Set.of(), nowMs);
        run(2 * LinkProber.RECHECK_MS);
        prober.follow(END.switchId(), Set.of(END.number()), nowMs);
        run(1000);
        assertEquals(List.of(3, Map.of()), List.of(sent.size(), given));
    }

    @Test
    void aLinkFourBytesTooNarrowGoesWithoutLabelsUntilItIsMended() {
        passes = probe -> probe != Probe.FULL_LABELLED;
        run(7000);
        assertCondemned("drops those of 1518 bytes");
        assertEquals(Optional.empty(), filters.warning(Topology.EMPTY));
        beginTerm();
        assertCondemned("drops those of 1518 bytes");

        passes = probe -> true;
        run(LinkProber.RETRY_MS);
        assertEquals(List.of(Map.of(END.switchId(), List.of()), Map.of()), List.of(given, records.all()));
    }

    @Test
    void aLinkThatDropsTagsIsToldFromOneWithASmallMtu() {
        passes = Probe.SHORT_BARE::equals;
        run(27_000);
        assertCondemned("drops them all");
        passes = LinkProberTest::isShort;
        run(2 * LinkProber.RETRY_MS);
        assertCondemned("drops those of 1518 bytes");
    }

    @Test
    void silenceCondemnsNothingAndIsAskedLessAndLess() {
        passes = probe -> false;
        run(HOUR_MS);
        assertEquals(Map.of(), given);
        assertTrue(sent.size() < 40, sent::toString);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.3, 0.7, 0.95})
    void aLossyLinkIsNotCondemned(double loss) {
        passes = probe -> random.nextDouble() > loss;
        for (int comings = 0; comings < 30; comings++) {
            beginTerm();
            run(60_000);
            assertEquals(Map.of(), given);
        }
    }

    @Test
    void aFullLinkThatPassesOnlyShortFramesIsJudgedOnceItIsIdle() {
        when(load.isBottleneck()).thenReturn(true);
        passes = LinkProberTest::isShort;
        run(120_000);
        assertEquals(Map.of(), given);
        when(load.isBottleneck()).thenReturn(false);
        run(27_000);
        assertCondemned("drops those of 1518 bytes");
    }

    @Test
    void aLinkBehindARuleThatTakesAllLabelsIsLeftAloneUntilThatGoes() {
        filters.setRules(END.switchId(), List.of(Filter.builder().build()));
        run(60_000);
        assertEquals(List.of(), sent);
        filters.setRules(END.switchId(), List.of());
        run(LinkProber.RETRY_MS);
        assertEquals(List.of(Probe.FULL_LABELLED), sent);
    }

    @Test
    void manyLinksTakeTurns() {
        Topology.Builder star = new Topology.Builder();
        Set<Long> ports = LongStream.rangeClosed(1, 3000).boxed().collect(toSet());
        ports.stream().map(number -> Link.of(Port.of("of:1", number), Port.of("of:2", number)))
                .forEach(link -> star.addLink(link, 1).addLink(link.reversed(), 1));
        when(engine.topology()).thenReturn(star.build());
        prober.follow("of:2", ports, nowMs);
        run(LinkProber.STEP_MS);
        assertEquals(LinkProber.LINKS_PER_STEP, sent.size());
        run(29 * LinkProber.STEP_MS);
        assertEquals(Collections.nCopies(3000, Probe.FULL_LABELLED), sent);
    }

    @Test
    void aSwitchsRulesAndLinksAreKeptTogetherUntilItIsRemoved() {
        Filter rule = Filter.builder().vlan(10).dst(Prefix.of(Address.parse("fd00::"), 64)).srcPort(80).build();
        filters.setRules(END.switchId(), List.of(rule));
        filters.setLink(END, LinkProber.Verdict.TOO_NARROW);
        records.put("filters/of:7", new byte[] {1, 0, 0, 0, 0, 1});
        beginTerm();
        assertEquals(Map.of(END.switchId(), List.of(rule, UNLABELLED)), given);

        filters.forget(END.switchId());
        assertEquals(Map.of(END.switchId(), List.of()), given);
        beginTerm();
        assertEquals(Map.of(), given);
    }
}
