package org.scmptcp.gui.overlay;

import static java.util.stream.Collectors.toMap;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.scmptcp.api.SubflowInfo.State.ACTIVE;
import static org.scmptcp.api.SubflowInfo.State.IDLE;
import static org.scmptcp.gui.overlay.Samples.link;
import static org.scmptcp.gui.overlay.Samples.subflow;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.onosproject.ui.topo.Highlights;
import org.onosproject.ui.topo.LinkHighlight;
import org.scmptcp.api.LinkInfo;

class LoadHighlightsTest {
    @ParameterizedTest
    @CsvSource({"0.004, plain: 0%", "0.01, secondary port-traffic-green: 1%",
        "0.494, secondary port-traffic-green: 49%", "0.496, secondary port-traffic-yellow: 50%",
        "0.75, secondary port-traffic-orange: 75%", "0.9, secondary port-traffic-red: 90%",
        "1.3, secondary port-traffic-red: 130%"})
    void colourAgreesWithTheLabel(double utilisation, String expected) {
        assertEquals(Map.of("of:1/2-of:2/1", expected), network(link(1, 2, utilisation).build()));
    }

    @Test
    void busierDirectionWinsInEitherOrderAndABottleneckIsMarkedBeyondColour() {
        LinkInfo quiet = link(1, 2, 0.1).build();
        LinkInfo full = link(2, 1, 0.97).bottleneck(true).build();
        Map<String, String> expected = Map.of("of:1/2-of:2/1", "secondary animated port-traffic-red: ▲ 97%");
        assertEquals(expected, network(quiet, full));
        assertEquals(expected, network(full, quiet));
    }

    @Test
    void unmeasuredLinkIsNotShownAsEmpty() {
        assertEquals(Map.of("of:1/2-of:2/1", "plain: ?"), network(link(1, 2, 0).source(Optional.empty()).build()));
    }

    @Test
    void linesNameTheLiveSubflowsThatCrossThemInEitherDirection() {
        List<Line> lines = Line.merge(List.of(link(1, 2, 1).bottleneck(true).build(), link(2, 3, 0.5).build(),
                link(1, 3, 0).build()));
        assertEquals(Map.of("of:1/2-of:2/1", "plain: #2 #3 · ▲ 100%", "of:2/3-of:3/2", "plain: #2 · 50%",
                "of:1/3-of:3/1", "plain: 0%"), described(LoadHighlights.ofConnection(lines,
                List.of(subflow(1, "13", IDLE), subflow(2, "123", ACTIVE), subflow(3, "21", ACTIVE)))));
    }

    private static Map<String, String> network(LinkInfo... links) {
        return described(LoadHighlights.ofNetwork(Line.merge(List.of(links))));
    }

    private static Map<String, String> described(Highlights highlights) {
        return highlights.links().stream()
                .collect(toMap(LinkHighlight::elementId, link -> link.cssClasses() + ": " + link.label()));
    }
}
