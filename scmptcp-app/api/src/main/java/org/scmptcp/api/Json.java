package org.scmptcp.api;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CaseFormat;
import com.google.common.base.Strings;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The JSON shape of the service's values, the same in every front end. What is unknown is null, rates are whole
 * numbers, and times are milliseconds since 1970.
 */
public final class Json {
    private Json() {
    }

    public static ObjectNode connections(List<ConnectionInfo> connections) {
        return with(object(), "connections", connections, Json::connection);
    }

    public static ObjectNode connections(Page<ConnectionInfo> page) {
        return with(paging(page), "connections", page.items(), Json::connection);
    }

    public static ObjectNode connection(ConnectionInfo connection) {
        return with(object()
                .put("id", connection.id())
                .put("version", connection.version())
                .put("owner", connection.owner())
                .put("clientToken", connection.clientToken().map(Json::token).orElse(null))
                .put("serverToken", connection.serverToken().map(Json::token).orElse(null))
                .put("maxSubflows", connection.maxSubflows().orElse(null))
                .put("rateBps", connection.rateBps().map(Math::round).orElse(null))
                .put("delayMs", connection.delayMs())
                .put("pinned", connection.pinned())
                .put("class", connection.trafficClass().orElse(null))
                .put("ageMs", connection.ageMs()), "subflows", connection.subflows(), Json::subflow);
    }

    public static ObjectNode subflows(Page<SubflowInfo> page) {
        return with(paging(page), "subflows", page.items(), Json::subflow);
    }

    public static ObjectNode flows(Page<SubflowInfo> page) {
        return with(paging(page), "flows", page.items(), Json::subflow);
    }

    public static ObjectNode subflow(SubflowInfo subflow) {
        ObjectNode json = flow(subflow.flow())
                .put("connection", Strings.emptyToNull(subflow.connectionId()))
                .put("vlan", subflow.vlan().orElse(null))
                .put("pathId", subflow.pathId().orElse(null))
                .put("openedByServer", subflow.openedByServer())
                .put("state", name(subflow.state()))
                .put("rateBps", subflow.rateBps().map(Math::round).orElse(null))
                .put("delayMs", subflow.delayMs())
                .put("pinned", subflow.pinned())
                .put("class", subflow.trafficClass().orElse(null))
                .put("ageMs", subflow.ageMs())
                .put("ingress", subflow.ingress().map(Object::toString).orElse(null))
                .put("egress", subflow.egress().map(Object::toString).orElse(null));
        ArrayNode links = withTexts(json, "path", subflow.path()).putArray("links");
        subflow.links().forEach(link -> links.add(link.src() + "-" + link.dst()));
        return json;
    }

    public static ObjectNode flow(FlowId flow) {
        return object()
                .put("src", flow.src().toString())
                .put("srcPort", flow.srcPort())
                .put("dst", flow.dst().toString())
                .put("dstPort", flow.dstPort())
                .put("protocol", name(flow.protocol()));
    }

    public static ObjectNode links(List<LinkInfo> links) {
        return with(object(), "links", links, Json::link);
    }

    public static ObjectNode link(LinkInfo link) {
        return object()
                .put("id", link.id())
                .put("kind", name(link.kind()))
                .put("src", link.src().toString())
                .put("dst", link.dst().toString())
                .put("capacityBps", Math.round(link.capacityBps()))
                .put("capacityConfigured", link.capacityConfigured())
                .put("delayMs", link.delayMs())
                .put("rateBps", Math.round(link.rateBps()))
                .put("utilisation", link.utilisation())
                .put("loss", link.loss())
                .put("flows", link.flows())
                .put("bottleneck", link.bottleneck())
                .put("drained", link.drained())
                .put("source", link.source().map(Json::name).orElse(null))
                .put("ageMs", link.ageMs().orElse(null));
    }

    public static ObjectNode bottlenecks(List<Bottleneck> bottlenecks) {
        return with(object(), "bottlenecks", bottlenecks, Json::bottleneck);
    }

    /** The link's fields, and more. */
    public static ObjectNode bottleneck(Bottleneck bottleneck) {
        ObjectNode json = with(link(bottleneck.link())
                .put("forMs", bottleneck.forMs())
                .put("subflowCount", bottleneck.subflowCount()), "subflows", bottleneck.subflows(), Json::subflow);
        return with(json, "plainFlows", bottleneck.plainFlows(), Json::subflow);
    }

    public static ObjectNode topology(TopologyInfo topology) {
        ObjectNode json = with(object(), "switches", topology.switches(), each -> object()
                .put("id", each.id().toString())
                .put("name", each.name().orElse(null))
                .put("x", each.x().orElse(null))
                .put("y", each.y().orElse(null))
                .put("geographic", each.geographic())
                .put("drained", each.drained())
                .put("up", each.up()));
        with(json, "links", topology.links(), Json::link);
        with(json, "accessLinks", topology.accessLinks(), Json::link);
        with(json, "downLinks", topology.downLinks(), link -> object()
                .put("id", link.src() + "-" + link.dst())
                .put("src", link.src().toString())
                .put("dst", link.dst().toString()));
        return with(json, "hosts", topology.hosts(), Json::host);
    }

    static ObjectNode host(HostInfo host) {
        return withTexts(object()
                .put("id", host.id().toString())
                .put("name", host.name().orElse(null))
                .put("location", host.location().toString()), "addresses", host.addresses());
    }

    public static ObjectNode history(List<Sample> samples) {
        return with(object(), "samples", samples, sample -> object()
                .put("timeMs", sample.timeMs())
                .put("rateBps", Math.round(sample.rateBps()))
                .put("mptcpBps", rate(sample.mptcpBps()))
                .put("connections", sample.connections())
                .put("subflows", sample.subflows())
                .put("flows", sample.flows())
                .put("bottlenecks", sample.bottlenecks()));
    }

    public static ObjectNode events(EventPage page) {
        return with(object().put("next", page.next()).put("more", page.more()).put("missed", page.missed()),
                "events", page.events(), Json::event);
    }

    public static ObjectNode event(EventInfo event) {
        return with(object()
                .put("number", event.number())
                .put("timeMs", event.timeMs())
                .put("kind", name(event.kind()))
                .put("severity", name(event.severity()))
                .put("connection", event.connectionId().orElse(null))
                .put("link", event.link().orElse(null))
                .put("cause", event.cause().orElse(null))
                .put("message", event.message()), "flow", event.flow(), Json::flow);
    }

    public static ObjectNode explanation(Explanation explanation) {
        return with(object()
                .put("connection", explanation.connectionId().orElse(null))
                .put("summary", explanation.summary()), "flows", explanation.flows(), Json::flowExplanation);
    }

    private static ObjectNode flowExplanation(FlowExplanation flow) {
        ObjectNode json = flow(flow.flow())
                .put("connection", flow.connectionId().orElse(null))
                .put("summary", flow.summary())
                .put("class", flow.trafficClass().orElse(null))
                .put("plainCause", flow.plainCause().orElse(null));
        with(json, "decision", flow.decision(), Json::decision);
        with(json, "history", flow.history(), Json::decision);
        with(json, "current", flow.current(), Json::option);
        return with(json, "alternatives", flow.alternatives(), Json::option);
    }

    private static ObjectNode decision(PathDecision decision) {
        return withTexts(object()
                .put("timeMs", decision.timeMs())
                .put("cause", decision.cause())
                .put("policy", decision.policy())
                .put("predictedBps", Math.round(decision.predictedBps()))
                .put("limitingLink", decision.limitingLink().orElse(null))
                .put("reason", decision.reason()), "path", decision.path());
    }

    private static ObjectNode option(PathOption option) {
        return withTexts(object()
                .put("delayMs", option.delayMs())
                .put("availableBps", Math.round(option.availableBps()))
                .put("limitingLink", option.limitingLink())
                .put("price", option.price().orElse(null))
                .put("shortest", option.shortest())
                .put("reason", option.reason()), "path", option.path());
    }

    public static ObjectNode observation(Observation seen) {
        ObjectNode json = object()
                .put("windowMs", seen.windowMs())
                .put("countedBps", Math.round(seen.countedBps()))
                .put("mptcpBps", rate(seen.mptcpBps()))
                .put("otherTcpBps", rate(seen.otherTcpBps()))
                .put("otherBps", rate(seen.otherBps()))
                .put("unreadableBps", rate(seen.unreadableBps()))
                .put("unexplainedShare", seen.unexplainedShare())
                .put("samples", seen.samples())
                .put("shortSamples", seen.shortSamples())
                .put("samplingRate", seen.samplingRate().orElse(null))
                .put("mptcpFlows", seen.mptcpFlows())
                .put("otherTcpFlows", seen.otherTcpFlows())
                .put("groupedFlows", seen.groupedFlows())
                .put("connections", seen.connections());
        withTexts(json, "switchesWithoutSflow", seen.switchesWithoutSflow());
        withTexts(json, "caveats", seen.caveats());
        return with(json, "flows", seen.flows(), flow -> flow(flow.flow())
                .put("rateBps", Math.round(flow.rateBps()))
                .put("samples", flow.samples())
                .put("token", flow.token().map(Json::token).orElse(null)));
    }

    public static ObjectNode policies(List<PolicyInfo> policies) {
        return with(object(), "policies", policies, policy -> object()
                .put("name", policy.name())
                .put("description", policy.description())
                .put("builtIn", policy.builtIn())
                .put("selected", policy.selected()));
    }

    public static ObjectNode settings(List<SettingInfo> settings) {
        return with(object(), "settings", settings, setting -> withTexts(object()
                .put("name", setting.name())
                .put("value", setting.value())
                .put("default", setting.defaultValue())
                .put("description", setting.description())
                .put("allowed", setting.allowed()), "choices", setting.choices()));
    }

    public static ObjectNode pins(List<PinInfo> pins) {
        return with(object(), "pins", pins, Json::pin);
    }

    public static ObjectNode pin(PinInfo pin) {
        return withTexts(flow(pin.flow())
                .put("connection", pin.connectionId().orElse(null))
                .put("sinceMs", pin.sinceMs())
                .put("state", name(pin.state()))
                .put("detail", pin.detail()), "path", pin.path());
    }

    public static ObjectNode drains(List<DrainInfo> drains) {
        return with(object(), "drains", drains, Json::drain);
    }

    public static ObjectNode drain(DrainInfo drain) {
        return object()
                .put("id", drain.id())
                .put("kind", name(drain.kind()))
                .put("sinceMs", drain.sinceMs())
                .put("state", name(drain.state()))
                .put("flows", drain.flows())
                .put("stuckFlows", drain.stuckFlows())
                .put("dependentHosts", drain.dependentHosts())
                .put("rateBps", Math.round(drain.rateBps()))
                .put("detail", drain.detail());
    }

    public static ObjectNode status(Status status) {
        ObjectNode json = object()
                .put("health", name(status.health()))
                .put("mode", name(status.mode()))
                .put("policy", status.policy())
                .put("uptimeMs", status.uptimeMs())
                .put("switches", status.switches())
                .put("links", status.links())
                .put("linksWithoutCapacity", status.linksWithoutCapacity())
                .put("hosts", status.hosts())
                .put("flows", status.flows())
                .put("connections", status.connections())
                .put("activeConnections", status.activeConnections())
                .put("subflows", status.subflows())
                .put("bottlenecks", status.bottlenecks())
                .put("fullLinks", status.fullLinks())
                .put("fullAccessLinks", status.fullAccessLinks())
                .put("pins", status.pins())
                .put("drains", status.drains())
                .put("plainRulesPending", status.plainRulesPending())
                .put("portsOnProbation", status.portsOnProbation())
                .put("intercepting", status.intercepting())
                .put("leader", status.leader().orElse(null));
        with(json, "nodes", status.nodes(), node -> object()
                .put("id", node.id())
                .put("role", name(node.role()))
                .put("relayedPackets", node.relayedPackets())
                .put("unsteeredPackets", node.unsteeredPackets())
                .put("dropped", node.dropped()));
        status.counters().forEach(json.putObject("counters")::put);
        return with(withTexts(json, "warnings", status.warnings()), "problems", status.problems(), warning -> object()
                .put("kind", warning.kind())
                .put("problem", warning.problem())
                .put("advice", warning.advice()));
    }

    public static ObjectNode error(ScmptcpException refusal) {
        return object()
                .put("error", name(refusal.kind()))
                .put("field", refusal.field())
                .put("message", refusal.getMessage());
    }

    /** A token as eight hexadecimal digits. */
    public static String token(int token) {
        return Strings.padStart(Integer.toHexString(token), 8, '0');
    }

    /** A constant as JSON and queries spell it, such as {@code linkDown}. */
    public static String name(Enum<?> constant) {
        return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, constant.name());
    }

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    private static Long rate(double bps) {
        return Double.isNaN(bps) ? null : Long.valueOf(Math.round(bps));
    }

    private static ObjectNode paging(Page<?> page) {
        return object().put("total", page.total()).put("offset", page.offset()).put("limit", page.limit());
    }

    static <T> ObjectNode with(ObjectNode json, String key, List<T> items, Function<T, ObjectNode> shape) {
        items.stream().map(shape).forEach(json.putArray(key)::add);
        return json;
    }

    static <T> ObjectNode with(ObjectNode json, String key, Optional<T> item, Function<T, ObjectNode> shape) {
        json.set(key, item.map(shape).orElse(null));
        return json;
    }

    static ObjectNode withTexts(ObjectNode json, String key, List<?> items) {
        items.stream().map(Object::toString).forEach(json.putArray(key)::add);
        return json;
    }
}
