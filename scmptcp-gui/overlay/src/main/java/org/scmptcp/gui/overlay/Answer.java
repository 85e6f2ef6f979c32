package org.scmptcp.gui.overlay;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.onosproject.net.DeviceId;
import org.onosproject.ui.topo.TopoJson;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.FlowId;
import org.scmptcp.api.Json;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Page;
import org.scmptcp.api.Query;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.SubflowInfo;

/** What the classic GUI draws for one question. Its size does not grow with the number of connections. */
final class Answer {
    static final int PAGE_SIZE = 6;
    static final int MAX_BOTTLENECKS = 100;

    private final Question question;
    private final ScmptcpService service;
    private final Function<DeviceId, String> naming;
    private final Map<DeviceId, String> names = new HashMap<>();
    private final ObjectNode json = JsonNodeFactory.instance.objectNode();

    private Answer(Question question, ScmptcpService service, Function<DeviceId, String> naming) {
        this.question = question;
        this.service = service;
        this.naming = naming;
    }

    static ObjectNode to(Question question, ScmptcpService service, Function<DeviceId, String> naming) {
        Answer answer = new Answer(question, service, naming);
        List<Line> lines = Line.merge(service.links());
        Optional<ConnectionInfo> chosen = question.chosenId().flatMap(id -> unlessGone(() -> service.connection(id)));
        answer.json.set("highlights", TopoJson.json(LoadHighlights.underBothIds(chosen
                .map(connection -> LoadHighlights.ofConnection(lines, connection.subflows()))
                .orElseGet(() -> LoadHighlights.ofNetwork(lines)), lines)));
        answer.putBottlenecks(lines);
        answer.putPage();
        chosen.ifPresent(connection -> answer.putChosen(connection, lines));
        return answer.json;
    }

    /** One for each mark on the map. */
    private void putBottlenecks(List<Line> lines) {
        List<LinkInfo> bottlenecks = lines.stream().flatMap(line -> line.fullDirection().stream())
                // Not by load: all are nearly full, and would change places under the pointer.
                .sorted(Comparator.comparingInt(LinkInfo::flows).reversed()).collect(toList());
        json.put("bottleneckCount", bottlenecks.size());
        ArrayNode rows = json.putArray("bottlenecks");
        bottlenecks.stream().limit(MAX_BOTTLENECKS).forEach(link -> rows.addObject().put("id", link.src().toString())
                .put("from", name(link.src().deviceId())).put("to", name(link.dst().deviceId()))
                .put("utilisation", link.utilisation()).put("capacityBps", link.capacityBps())
                .put("loss", link.loss()).put("flows", link.flows()));
    }

    private void putPage() {
        Page<ConnectionInfo> found = search(Math.min(question.page(), Integer.MAX_VALUE / PAGE_SIZE));
        int pages = Math.max(1, (found.total() + PAGE_SIZE - 1) / PAGE_SIZE);
        int page = Math.min(question.page(), pages - 1);
        if (page < question.page()) {
            found = search(page);
        }
        json.put("total", service.status().connections()).put("matches", found.total()).put("page", page)
                .put("pages", pages);
        ArrayNode rows = json.putArray("connections");
        found.items().forEach(connection -> {
            ObjectNode row = rows.addObject().put("id", connection.id()).put("liveSubflows", liveCount(connection));
            connection.subflows().stream().findFirst().ifPresent(first -> putEnds(row, first));
        });
    }

    /** Sorted by state, the live ones come first, and keep their places under the pointer. */
    private Page<ConnectionInfo> search(int page) {
        Query query = question.filters().toBuilder().sort(Query.Sort.STATE).offset(page * PAGE_SIZE).limit(PAGE_SIZE)
                .build();
        return unlessGone(() -> service.connections(query)).orElse(Page.of(List.of(), 0, 0, PAGE_SIZE));
    }

    /** What a browser has chosen may go at any time. An error would hide the button that undoes the choice. */
    private static <T> Optional<T> unlessGone(Supplier<T> lookUp) {
        try {
            return Optional.of(lookUp.get());
        } catch (ScmptcpException.NotFound e) {
            return Optional.empty();
        }
    }

    private void putChosen(ConnectionInfo connection, List<Line> lines) {
        ObjectNode chosen = json.putObject("chosen").put("id", connection.id()).put("version", connection.version())
                .put("serverToken", connection.serverToken().map(Json::token).orElse(null))
                .put("maxSubflows", connection.maxSubflows().orElse(null));
        ArrayNode rows = chosen.putArray("subflows");
        for (SubflowInfo subflow : connection.subflows()) {
            ObjectNode row = rows.addObject();
            row.put("number", rows.size()).put("state", Json.name(subflow.state()))
                    .put("live", LoadHighlights.isLive(subflow)).put("pathId", subflow.pathId().orElse(null))
                    .put("bottlenecks", lines.stream().filter(l -> l.bottleneck() && l.isOn(subflow.path())).count());
            putEnds(row, subflow);
            ArrayNode path = row.putArray("path");
            subflow.path().forEach(id -> path.add(name(id)));
        }
        ArrayNode lanes = chosen.putArray("lanes");
        for (Line line : lines) {
            int[] numbers = LoadHighlights.numbersOn(line, connection.subflows()).toArray();
            for (int place = 0; place < numbers.length; place++) {
                lanes.addObject().put("number", numbers[place]).put("offset", place - (numbers.length - 1) / 2.0)
                        .putArray("linkIds").add(line.id()).add(line.reverseId());
            }
        }
    }

    private String name(DeviceId id) {
        return names.computeIfAbsent(id, naming);
    }

    private static long liveCount(ConnectionInfo connection) {
        return connection.subflows().stream().filter(LoadHighlights::isLive).count();
    }

    private static void putEnds(ObjectNode row, SubflowInfo subflow) {
        row.put("src", FlowId.end(subflow.src(), subflow.srcPort()))
                .put("dst", FlowId.end(subflow.dst(), subflow.dstPort()));
    }
}
