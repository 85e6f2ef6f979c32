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
import org.scmptcp.app.plan.PlanManager;
import org.scmptcp.app.recovery.HostRecords;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.service.OrderFile;
import org.scmptcp.app.store.RecordFile;
import org.scmptcp.app.testing.FakeCluster;
import org.scmptcp.app.testing.Loops;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.Engine;

/** A node starts on the files that release 0.1.0 wrote under traffic, and answers as that release did. */
@Timeout(60)
class StoredReleaseTest {
    private static final Path STORED = Path.of("src/test/resources/stored/0.1.0");

    @TempDir
    Path folder;
    private final FakeCluster cluster = new FakeCluster(1);
    private ScmptcpManager node;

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
        for (String name : List.of(OrderFile.NAME, PlanManager.FILE_NAME, RecordFile.NAME)) {
            Files.copy(STORED.resolve(name), folder.resolve(name));
        }
        // As if the operator had set every one, those that are no more included.
        stored("rest-settings.json").path("settings")
                .forEach(each -> cluster.settings.put(each.path("name").asText(), each.path("value").asText()));
        cluster.settings.put("sflowAddress", "");
        node = FakeNodes.activate(FakeNodes.of(cluster, 0, folder), Map.copyOf(cluster.settings));
    }

    @AfterEach
    void stop() {
        node.deactivate();
        assertEquals(0, node.faults.count());
    }

    @Test
    void settingsHoldAndThoseThatAreNoMoreAreIgnored() {
        assertTrue(cluster.settings.containsKey("interceptLeaseS"));
        node.proxy.service.settings().forEach(each -> assertEquals(cluster.settings.get(each.name()), each.value()));
        assertEquals(List.of(), node.settings.warnings());
    }

    @Test
    void nothingIsReportedAsUnreadable() {
        assertEquals(Set.of(), Sets.difference(
                Set.copyOf(Lists.transform(node.proxy.service.status().problems(), Warning::kind)),
                Set.of("recovering", "planExpired", "pinSuspended")));
    }

    @Test
    void pinsDrainsAndThePlanAreInForce() throws IOException {
        ScmptcpService service = node.proxy.service;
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
        List<JsonNode> now = Lists.transform(node.proxy.service.connections(), Json::connection);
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
        new HostRecords(node.records.of(node.requireLeader().lease()), node.hosts, Loops.immediate(engine))
                .start(Rig.lifetime());
        JsonNode hosts = stored("rest-topology.json").path("hosts");
        assertEquals(8, hosts.size());
        for (JsonNode host : hosts) {
            verify(engine).hostSeen(0, Translation.hostKey(HostId.hostId(host.path("id").asText())),
                    Translation.port(ConnectPoint.deviceConnectPoint(host.path("location").asText())));
        }
    }
}
