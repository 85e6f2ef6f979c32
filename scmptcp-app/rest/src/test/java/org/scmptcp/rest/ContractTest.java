package org.scmptcp.rest;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import javax.ws.rs.HttpMethod;
import javax.ws.rs.Path;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.AuditEntry;
import org.scmptcp.api.AuditQuery;
import org.scmptcp.api.Caller;
import org.scmptcp.api.EventQuery;
import org.scmptcp.api.HandoverInfo;
import org.scmptcp.api.Json;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.api.Query;
import org.scmptcp.api.ScmptcpEvent;
import org.scmptcp.api.Status;
import org.scmptcp.api.Supposition;

class ContractTest {
    private static JsonNode document() throws IOException {
        return new ObjectMapper().readTree(Contract.open());
    }

    @Test
    void theDocumentedRoutesAreTheImplementedOnes() throws IOException {
        Set<String> documented = new TreeSet<>();
        document().get("paths").fields().forEachRemaining(path -> path.getValue().fields().forEachRemaining(
                method -> documented.add(String.join(" ", method.getKey().toUpperCase(Locale.ROOT), path.getKey(),
                        method.getValue().get("operationId").asText()))));

        Set<String> implemented = new TreeSet<>();
        for (Class<?> type : new RestApplication().getClasses()) {
            for (Method method : type.getMethods()) {
                Stream.of(method.getAnnotations()).map(each -> each.annotationType().getAnnotation(HttpMethod.class))
                        .filter(Objects::nonNull).forEach(verb ->
                                implemented.add(String.join(" ", verb.value(), path(type, method), method.getName())));
            }
        }
        assertEquals(documented, implemented);
    }

    private static String path(Class<?> type, Method method) {
        return Stream.of(type.getAnnotation(Path.class), method.getAnnotation(Path.class)).filter(Objects::nonNull)
                .map(Path::value).filter(part -> !part.equals("/")).collect(joining("/", "/", ""));
    }

    @Test
    void everyKeyOfTheServicesQueriesIsOffered() {
        assertEquals(Query.KEYS, Contract.queryKeys("connections"));
        assertEquals(Query.KEYS, Contract.queryKeys("subflows"));
        assertEquals(Query.KEYS, Contract.queryKeys("flows"));
        assertEquals(EventQuery.KEYS, Contract.queryKeys("events"));
        assertEquals(AuditQuery.KEYS, Contract.queryKeys("audit"));
        assertEquals(Supposition.KEYS, Contract.queryKeys("whatIf"));
    }

    @Test
    void everyConstantIsDocumented() throws IOException {
        JsonNode document = document();
        Map.<String, Enum<?>[]>of(
                "/definitions/Error/properties/error", HttpError.Kind.values(),
                "/definitions/Event/properties/kind", ScmptcpEvent.Type.values(),
                "/definitions/AuditEntry/properties/kind", AuditEntry.Kind.values(),
                "/definitions/AuditEntry/properties/frontEnd", Caller.FrontEnd.values(),
                "/definitions/Link/properties/kind", LinkInfo.Kind.values(),
                "/definitions/Status/properties/mode", Status.Mode.values(),
                "/definitions/Plan/properties/plan/properties/source", PlanInfo.Source.values(),
                "/definitions/Plan/properties/plan/properties/state", PlanInfo.State.values(),
                "/definitions/Handover/properties/stage", HandoverInfo.Stage.values(),
                "/parameters/sort", Query.Sort.values()).forEach((pointer, constants) -> assertEquals(
                        Stream.of(constants).map(Json::name).collect(toList()),
                        Streams.stream(document.at(pointer).get("enum")).map(JsonNode::asText).collect(toList())));
    }
}
