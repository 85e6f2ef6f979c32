package org.scmptcp.inspect;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.UnsignedLong;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.scmptcp.engine.sflow.Datagram;
import org.scmptcp.engine.sflow.InterfaceCounters;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.inspect.report.Report;
import org.scmptcp.inspect.report.Section;

/** Gives each finding its JSON shape. All output passes through here, and none of it is a key or a packet's bytes. */
final class Findings {
    private final Report report;
    private final Filter filter;

    Findings(Report report, Filter filter) {
        this.report = report;
        this.filter = filter;
    }

    void connection(Story story) {
        Cause diagnosis = story.diagnosis();
        if (diagnosis == Cause.FELL_BACK) {
            flow(Section.FALLBACKS, story.first, story.lateFallback, story);
        }
        if (story.subflows.stream().noneMatch(subflow -> filter.takes(subflow.tuple))) {
            return;
        }
        ObjectNode json = at(story.first.firstPacket, story.first.firstTimeUs)
                .put("version", story.record.version().number())
                .put("clientToken", token(story.record.clientToken().orElse(null)))
                .put("serverToken", token(story.record.serverToken().orElse(null)))
                .put("maxSubflows", story.record.maxSubflows().orElse(null))
                .put("cause", diagnosis.label)
                .put("explanation", explain(story, diagnosis));
        ArrayNode subflows = json.putArray("subflows");
        for (Trace trace : story.subflows) {
            describe(subflows.addObject().put("packet", trace.firstPacket), trace)
                    .put("openedByServer", trace.openedByServer)
                    .put("pathId", trace.pathInfo == null ? null : Integer.valueOf(trace.pathInfo.pathId()))
                    .put("backup", trace.backup);
        }
        json.put("subflowsOmitted", story.subflowsOmitted);
        ArrayNode addresses = json.putArray("addresses");
        story.addresses.forEach((key, announced) -> addresses.addObject()
                .put("fromServer", key.getKey()).put("id", announced.id).put("address", announced.address.toString())
                .put("port", announced.port).put("echoed", story.echoed.contains(key)));
        report.add(Section.CONNECTIONS, json);
    }

    private static String explain(Story story, Cause diagnosis) {
        String text = diagnosis.explanation;
        if (diagnosis == Cause.FELL_BACK) {
            text += " " + story.lateFallback.explanation;
        }
        if (!story.refusals.isEmpty()) {
            text += story.refusals.entrySet().stream().map(entry -> entry.getKey().label + " " + entry.getValue())
                    .collect(joining(", ", " Refused joins: ", "."));
        }
        return story.first.opener.seen && story.first.peer.seen ? text : text + " Only one direction is captured.";
    }

    void refusedJoin(Trace trace, Cause cause) {
        flow(Section.REFUSED_JOINS, trace, cause, trace.story);
    }

    void ungrouped(Trace trace) {
        flow(trace.cause.isFallback() ? Section.FALLBACKS : Section.OTHER_FLOWS, trace, trace.cause, null);
    }

    private void flow(Section section, Trace trace, Cause cause, Story story) {
        if (filter.takes(trace.tuple)) {
            report.add(section, describe(at(trace.firstPacket, trace.firstTimeUs), trace)
                    .put("connection", number(story)).put("token", token(trace.joinToken)).put("cause", cause.label)
                    .put("explanation", cause.explanation
                            + (trace.resetReason == null ? "" : " MP_TCPRST: " + trace.resetReason + ".")));
        }
    }

    void pathInfo(Trace trace, Sighting seen) {
        int pathId = trace.pathInfo.pathId();
        int limit = trace.pathInfo.maxSubflows();
        add(seen, option("pathInfo", trace, seen).put("pathId", pathId).put("maxSubflows", limit)
                .put("explanation", "Path info: this is path " + pathId + ", and the subflow limit is " + limit + "."));
    }

    void pathControl(Trace trace, Sighting seen, PathControl control) {
        add(seen, control(option("pathControl", trace, seen), control,
                seen.segment.isSyn() ? "Path control, for the receiver to relay" : "Path control"));
    }

    /** Without both keys, {@code authentic} is null. */
    void command(Trace trace, Sighting seen, Command command, Boolean authentic) {
        ObjectNode json = option("command", trace, seen).put("counter", command.counter())
                .put("relayed", command.relayed()).put("addressId", command.addressId().orElse(null))
                .put("backup", command.backup()).put("authentic", authentic);
        add(seen, control(json, command.control(), (command.relayed() ? "Relayed command " : "Command ")
                + command.counter() + command.addressId().map(id -> ", for address id " + id).orElse("")
                + (command.backup() ? ", for backups" : "")
                + (Boolean.FALSE.equals(authentic) ? ", with a wrong tag" : "")));
    }

    private static ObjectNode control(ObjectNode json, PathControl control, String name) {
        return json.put("opens", control.opens()).put("count", control.count()).put("pathId", control.pathId())
                .put("explanation", name + ": " + (control.opens() ? "open " + control.count() + " more like" : "close")
                        + " path " + control.pathId() + ".");
    }

    private static ObjectNode option(String kind, Trace trace, Sighting seen) {
        return ends(at(seen.number, seen.timeUs), seen.segment.tuple(), trace.vlan)
                .put("connection", number(trace.story)).put("kind", kind);
    }

    private void add(Sighting seen, ObjectNode option) {
        if (filter.takes(seen.segment.tuple())) {
            report.add(Section.OPTIONS, option);
        }
    }

    /** A bare datagram has no time. */
    void counters(long packet, Long timeUs, Datagram datagram) {
        if (!filter.takesAgent(datagram.agent())) {
            return;
        }
        for (InterfaceCounters counters : datagram.counters()) {
            long discards = counters.outDiscards();
            report.add(Section.COUNTERS, at(packet, timeUs)
                    .put("agent", datagram.agent().toString()).put("ifIndex", counters.ifIndex())
                    .put("inOctets", UnsignedLong.fromLongBits(counters.inOctets()).bigIntegerValue())
                    .put("outOctets", UnsignedLong.fromLongBits(counters.outOctets()).bigIntegerValue())
                    .put("outDiscards", discards == InterfaceCounters.UNKNOWN ? null : Long.valueOf(discards)));
        }
    }

    private static ObjectNode at(long packet, Long timeUs) {
        return JsonNodeFactory.instance.objectNode().put("packet", packet)
                .put("time", timeUs == null ? null : Instant.EPOCH.plus(timeUs, ChronoUnit.MICROS).toString());
    }

    private static ObjectNode describe(ObjectNode json, Trace trace) {
        return ends(json, trace.tuple, trace.vlan).put("state", trace.state())
                .put("bytesSent", trace.opener.bytes).put("bytesReceived", trace.peer.bytes)
                .put("resetReason", trace.resetReason);
    }

    private static ObjectNode ends(ObjectNode json, Tuple tuple, int vlan) {
        return json.put("src", tuple.src().toString()).put("srcPort", tuple.srcPort())
                .put("dst", tuple.dst().toString()).put("dstPort", tuple.dstPort())
                .put("vlan", vlan == Frame.UNTAGGED ? null : Integer.valueOf(vlan));
    }

    private static Long number(Story story) {
        return story == null ? null : Long.valueOf(story.first.firstPacket);
    }

    private static String token(Integer token) {
        return token == null ? null : Long.toHexString(1L << 32 | Integer.toUnsignedLong(token)).substring(1);
    }
}
