package org.scmptcp.api;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;

/** The JSON shape of the service's values, the same in every front end. What is unknown is null. */
public final class Json {
    private Json() {
    }

    public static ObjectNode connections(List<ConnectionInfo> connections) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.putArray("connections").addAll(connections.stream().map(Json::connection).collect(toList()));
        return json;
    }

    public static ObjectNode connection(ConnectionInfo connection) {
        ObjectNode json = JsonNodeFactory.instance.objectNode()
                .put("id", connection.id())
                .put("version", connection.version())
                .put("clientToken", connection.clientToken().map(Json::token).orElse(null))
                .put("serverToken", connection.serverToken().map(Json::token).orElse(null))
                .put("maxSubflows", connection.maxSubflows().orElse(null));
        json.putArray("subflows").addAll(connection.subflows().stream().map(Json::subflow).collect(toList()));
        return json;
    }

    public static ObjectNode subflow(SubflowInfo subflow) {
        ObjectNode json = JsonNodeFactory.instance.objectNode()
                .put("src", subflow.src().toString())
                .put("srcPort", subflow.srcPort())
                .put("dst", subflow.dst().toString())
                .put("dstPort", subflow.dstPort())
                .put("vlan", subflow.vlan().orElse(null))
                .put("pathId", subflow.pathId().orElse(null))
                .put("openedByServer", subflow.openedByServer())
                .put("state", subflow.state().name().toLowerCase(Locale.ROOT));
        ArrayNode path = json.putArray("path");
        subflow.path().forEach(device -> path.add(device.toString()));
        return json;
    }

    public static ObjectNode links(List<LinkInfo> links) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.putArray("links").addAll(links.stream().map(Json::link).collect(toList()));
        return json;
    }

    public static ObjectNode link(LinkInfo link) {
        return JsonNodeFactory.instance.objectNode()
                .put("src", link.src().toString())
                .put("dst", link.dst().toString())
                .put("capacityBps", Math.round(link.capacityBps()))
                .put("rateBps", Math.round(link.rateBps()))
                .put("utilisation", link.utilisation())
                .put("loss", link.loss())
                .put("flows", link.flows())
                .put("bottleneck", link.bottleneck())
                .put("source", link.source().map(source -> source.name().toLowerCase(Locale.ROOT)).orElse(null))
                .put("ageMs", link.ageMs().orElse(null));
    }

    public static ObjectNode status(Status status) {
        ObjectNode json = JsonNodeFactory.instance.objectNode()
                .put("policy", status.policy())
                .put("switches", status.switches())
                .put("links", status.links())
                .put("linksWithoutCapacity", status.linksWithoutCapacity())
                .put("hosts", status.hosts())
                .put("flows", status.flows())
                .put("connections", status.connections())
                .put("plainRulesPending", status.plainRulesPending())
                .put("intercepting", status.intercepting());
        status.counters().forEach(json.putObject("counters")::put);
        status.warnings().forEach(json.putArray("warnings")::add);
        return json;
    }

    /** A token as eight hexadecimal digits. */
    public static String token(int token) {
        return String.format("%08x", token);
    }
}
