package org.scmptcp.rest;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import org.scmptcp.api.HandoverInfo;
import org.scmptcp.api.Histogram;
import org.scmptcp.api.Json;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.api.Sample;
import org.scmptcp.api.Status;
import org.scmptcp.api.Warning;

/**
 * Prometheus's text format, version 0.0.4. No label names a connection or a host, so traffic cannot add series. Its
 * client library keeps a registry of live meters, whereas these are read from the service at each scrape.
 */
final class Metrics {
    static final String MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8";
    /** The first by name, not the busiest, so that the series stay the same from scrape to scrape. */
    static final int MAX_LINKS = 2_000;
    static final int MAX_HANDOVERS = 1_000;

    private final StringBuilder text = new StringBuilder();

    private Metrics() {
    }

    static String text(Status status, Optional<Sample> latest, List<LinkInfo> links) {
        Metrics metrics = new Metrics();
        metrics.status(status);
        latest.ifPresent(metrics::totals);
        metrics.links(links);
        return metrics.text.toString();
    }

    static String planText(Optional<PlanInfo> plan, List<HandoverInfo> next) {
        Metrics metrics = new Metrics();
        metrics.gauge("plan_contacts", "The contact plan's windows.", plan.map(PlanInfo::contacts).orElse(0));
        plan.ifPresent(each -> metrics.gauge(
                "plan_end_timestamp_seconds", "When the contact plan expires.", each.endMs() / 1000.0));
        next.stream().findFirst().ifPresent(each -> metrics.gauge(
                "next_handover_timestamp_seconds", "When the plan next ends a link.", each.endsAtMs() / 1000.0));
        metrics.family("handovers", "gauge", "The next " + MAX_HANDOVERS + " handovers, by stage.");
        for (HandoverInfo.Stage stage : HandoverInfo.Stage.values()) {
            metrics.sample("handovers", next.stream().filter(each -> each.stage() == stage).count(),
                    "stage", Json.name(stage));
        }
        return metrics.text.toString();
    }

    private void status(Status status) {
        family("info", "gauge", "The policy and the mode in force.");
        sample("info", 1, "policy", status.policy(), "mode", Json.name(status.mode()));
        gauge("healthy", "1 if there is no warning.", bit(status.health() == Status.Health.OK));
        family("warnings", "gauge", "The present warnings, by kind.");
        status.problems().stream().collect(groupingBy(Warning::kind, TreeMap::new, counting()))
                .forEach((kind, count) -> sample("warnings", count, "kind", kind));
        gauge("uptime_seconds", "Since the application started.", status.uptimeMs() / 1000.0);
        gauge("intercepting", "0 while some or all new TCP is left to the plain rules.", bit(status.intercepting()));
        gauge("switches", "Usable switches.", status.switches());
        gauge("links", "Usable links. Each direction counts as one.", status.links());
        gauge("links_without_capacity", "Links whose capacity is not configured.", status.linksWithoutCapacity());
        gauge("hosts", "Known host interfaces.", status.hosts());
        gauge("flows", "Flows with rules of their own: subflows, plain TCP and UDP.", status.flows());
        gauge("connections", "MPTCP connections on record, live or idle.", status.connections());
        gauge("live_connections", "Connections that have a subflow with rules.", status.activeConnections());
        gauge("live_subflows", "Subflows that have rules.", status.subflows());
        gauge("bottlenecks", "Bottlenecks, access links included.", status.bottlenecks());
        gauge("pins", "Subflows that an operator has pinned.", status.pins());
        gauge("drains", "Links and switches that an operator has drained.", status.drains());
        gauge("plain_rules_pending", "Plain rules that switches have yet to confirm.", status.plainRulesPending());
        gauge("ports_on_probation", "New ports whose floods the controller still relays.", status.portsOnProbation());
        family("events_total", "counter", "The counters of the status, since the application started.");
        status.counters().forEach((name, count) -> sample("events_total", count, "counter", name));
        histogram("steer_seconds", "From a flow's third ACK, or its being found, until its rules are confirmed.",
                status.steerTimes());
        histogram("repair_seconds", "From the news that a flow's route is broken until new rules are confirmed.",
                status.repairTimes());
    }

    private void histogram(String name, String help, Histogram times) {
        family(name, "histogram", help);
        long count = 0;
        for (int at = 0; at < times.counts().size(); at++) {
            count += times.counts().get(at);
            double bound = at < Histogram.BOUNDS_MS.size() ? Histogram.BOUNDS_MS.get(at) : Double.POSITIVE_INFINITY;
            sample(name + "_bucket", count, "le", number(bound / 1000));
        }
        sample(name + "_sum", times.sumMs() / 1000.0);
        sample(name + "_count", count);
    }

    private void totals(Sample latest) {
        gauge("traffic_bits_per_second", "All that hosts send into the network.", latest.rateBps());
        gauge("mptcp_bits_per_second", "The subflows' data.", latest.mptcpBps());
    }

    private void links(List<LinkInfo> all) {
        List<LinkInfo> links = all.subList(0, Math.min(all.size(), MAX_LINKS));
        gauge("links_omitted", "Links beyond the first " + MAX_LINKS + ", which have no series.",
                all.size() - links.size());
        perLink(links, "link_capacity_bits_per_second", "A link's capacity.", LinkInfo::capacityBps);
        perLink(links, "link_rate_bits_per_second", "A link's load.", LinkInfo::rateBps);
        perLink(links, "link_utilisation_ratio", "A link's load over its capacity.", LinkInfo::utilisation);
        perLink(links, "link_loss_ratio", "The share of a link's packets that were dropped.", LinkInfo::loss);
        perLink(links, "link_flows", "The flows that carry data on a link.", LinkInfo::flows);
        perLink(links, "link_bottleneck", "1 if a link is a bottleneck.", link -> bit(link.bottleneck()));
        perLink(links, "link_drained", "1 if a link, or a switch at its end, is drained.", link -> bit(link.drained()));
    }

    private void perLink(List<LinkInfo> links, String name, String help, ToDoubleFunction<LinkInfo> value) {
        family(name, "gauge", help);
        links.forEach(link ->
                sample(name, value.applyAsDouble(link), "src", link.src().toString(), "dst", link.dst().toString()));
    }

    private void gauge(String name, String help, double value) {
        family(name, "gauge", help);
        sample(name, value);
    }

    private void family(String name, String type, String help) {
        text.append("# HELP scmptcp_").append(name).append(' ').append(help).append('\n');
        text.append("# TYPE scmptcp_").append(name).append(' ').append(type).append('\n');
    }

    /** Each label is a name and then a value. */
    private void sample(String name, double value, String... labels) {
        text.append("scmptcp_").append(name);
        for (int at = 0; at < labels.length; at += 2) {
            String escaped = labels[at + 1].replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
            text.append(at == 0 ? '{' : ',').append(labels[at]).append("=\"").append(escaped).append('"');
        }
        text.append(labels.length == 0 ? " " : "} ").append(number(value)).append('\n');
    }

    private static String number(double value) {
        if (Double.isInfinite(value)) {
            return value > 0 ? "+Inf" : "-Inf";
        }
        return value == (long) value ? Long.toString((long) value) : Double.toString(value);
    }

    private static int bit(boolean truth) {
        return truth ? 1 : 0;
    }
}
