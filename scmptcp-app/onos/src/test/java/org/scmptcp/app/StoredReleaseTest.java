package org.scmptcp.app;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.HostId;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Warning;
import org.scmptcp.engine.Engine;

/** A node starts on the files that release 0.1.0 wrote under traffic, and answers as that release did. */
@Timeout(60)
class StoredReleaseTest {
    private static final Path STORED = Path.of("src/test/resources/stored/0.1.0");

    @TempDir
    Path folder;
    private final FakeCluster cluster = new FakeCluster(1);
    private final Onos onos = cluster.onos(0);
    private Member member;

    private static JsonNode stored(String name) throws IOException {
        return new ObjectMapper().readTree(STORED.resolve(name).toFile());
    }

    /** The given fields of each item. */
    private static Set<List<String>> fields(Iterable<? extends JsonNode> items, String... names) {
        return Streams.stream(items).map(item -> Stream.of(names).map(name -> item.get(name).toString())
                .collect(toList())).collect(toSet());
    }

    @BeforeEach
    void start() throws IOException {
        for (Path file : List.of(OrderFile.DEFAULT, PlanFile.DEFAULT, RecordFile.DEFAULT)) {
            Files.copy(STORED.resolve(file.getFileName()), folder.resolve(file.getFileName()));
        }
        // As if the operator had set every one, those that are no more included.
        stored("rest-settings.json").path("settings")
                .forEach(each -> cluster.settings.put(each.path("name").asText(), each.path("value").asText()));
        cluster.settings.put("sflowAddress", "");
        member = new Member(onos, folder, Map.copyOf(cluster.settings));
        member.start();
    }

    @AfterEach
    void stop() {
        member.stop();
        assertEquals(0, member.faults.count());
    }

    @Test
    void settingsHoldAndThoseThatAreNoMoreAreIgnored() {
        assertTrue(cluster.settings.containsKey("interceptLeaseS"));
        member.front.service.settings().forEach(each -> assertEquals(cluster.settings.get(each.name()), each.value()));
        assertEquals(List.of(), List.copyOf(member.settings.refusals()));
    }

    @Test
    void nothingIsReportedAsUnreadable() {
        assertEquals(Set.of(), Sets.difference(
                Set.copyOf(Lists.transform(member.front.service.status().problems(), Warning::kind)),
                Set.of("recovering", "planExpired", "pinSuspended")));
    }

    @Test
    void pinsDrainsAndThePlanAreInForce() throws IOException {
        ScmptcpService service = member.front.service;
        String[] ofPin = {"src", "srcPort", "dst", "dstPort", "sinceMs", "path"};
        assertEquals(fields(stored("rest-pins.json").path("pins"), ofPin),
                fields(Lists.transform(service.pins(), Json::pin), ofPin));
        assertEquals(fields(stored("rest-drains.json").path("drains"), "id", "kind", "sinceMs"),
                fields(Lists.transform(service.drains(), Json::drain), "id", "kind", "sinceMs"));
        ByteArrayOutputStream plan = new ByteArrayOutputStream();
        service.exportPlan(plan);
        assertEquals(stored("rest-plan-export.json"), new ObjectMapper().readTree(plan.toByteArray()));
    }

    @Test
    void connectionsKeepTheirTokensAndTheirSubflowsTheirPaths() throws IOException {
        JsonNode before = stored("rest-connections.json").path("connections");
        List<JsonNode> now = Lists.transform(member.front.service.connections(), Json::connection);
        String[] ofConnection = {"id", "version", "clientToken", "serverToken", "maxSubflows"};
        assertEquals(fields(before, ofConnection), fields(now, ofConnection));
        String[] ofSubflow = {"connection", "src", "srcPort", "dst", "dstPort", "pathId", "links"};
        assertEquals(fields(subflows(before), ofSubflow), fields(subflows(now), ofSubflow));
    }

    private static Iterable<JsonNode> subflows(Iterable<JsonNode> connections) {
        return Iterables.concat(Iterables.transform(connections, each -> each.path("subflows")));
    }

    @Test
    void hostsAreWhereTheyWere() throws IOException {
        Engine engine = mock(Engine.class);
        new HostRecords(member.records.of(member.term().mandate), onos.hosts, Loops.immediate(engine)).start();
        JsonNode hosts = stored("rest-topology.json").path("hosts");
        assertEquals(8, hosts.size());
        for (JsonNode host : hosts) {
            verify(engine).stationSeen(0, Translation.station(HostId.hostId(host.path("id").asText())),
                    Translation.port(ConnectPoint.deviceConnectPoint(host.path("location").asText())));
        }
    }
}
