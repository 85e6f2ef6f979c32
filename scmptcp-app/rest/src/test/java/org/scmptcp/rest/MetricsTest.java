package org.scmptcp.rest;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.onosproject.net.ConnectPoint;
import org.scmptcp.api.Histogram;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Status;
import org.scmptcp.api.Warning;

class MetricsTest {
    private static List<String> lines(Map<String, Long> counters, List<LinkInfo> links) {
        Status status = Status.builder().policy("lba").switches(2).links(links.size()).linksWithoutCapacity(0).hosts(0)
                .flows(0).connections(0).plainRulesPending(0).intercepting(true).counters(counters)
                .steerTimes(Histogram.of(List.of(1L, 0L, 2L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 1L), 40_105))
                .warnings(List.of("a b", "c d"))
                .problems(List.of(Warning.of("overload", "a", "b"), Warning.of("overload", "c", "d"))).build();
        return Metrics.text(status, Optional.empty(), links).lines().collect(toList());
    }

    private static LinkInfo link(int port) {
        return LinkInfo.builder().src(ConnectPoint.deviceConnectPoint("of:1/" + port))
                .dst(ConnectPoint.deviceConnectPoint("of:2/" + port)).capacityBps(4e10).rateBps(1e10).loss(0).flows(0)
                .bottleneck(false).build();
    }

    @Test
    void labelsAreEscapedAndNoSeriesRepeats() {
        List<String> lines = lines(Map.of("a\"b\\c\nd", 7L), List.of(link(1)));

        assertTrue(lines.containsAll(List.of(
                "scmptcp_events_total{counter=\"a\\\"b\\\\c\\nd\"} 7",
                "scmptcp_healthy 0",
                "scmptcp_steer_seconds_bucket{le=\"0.05\"} 3",
                "scmptcp_steer_seconds_bucket{le=\"+Inf\"} 4",
                "scmptcp_steer_seconds_sum 40.105",
                "scmptcp_warnings{kind=\"overload\"} 2",
                "scmptcp_link_capacity_bits_per_second{src=\"of:1/1\",dst=\"of:2/1\"} 40000000000",
                "scmptcp_link_utilisation_ratio{src=\"of:1/1\",dst=\"of:2/1\"} 0.25")), lines.toString());
        assertEquals(lines.size(), Set.copyOf(lines).size());
    }

    @Test
    void linksBeyondTheLimitAreOnlyCounted() {
        List<String> lines = lines(
                Map.of(), IntStream.range(0, Metrics.MAX_LINKS + 5).mapToObj(MetricsTest::link).collect(toList()));

        assertEquals(Metrics.MAX_LINKS, lines.stream().filter(line -> line.startsWith("scmptcp_link_flows{")).count());
        assertTrue(lines.contains("scmptcp_links_omitted 5"));
    }
}
