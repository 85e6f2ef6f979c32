package org.scmptcp.rest;

import static java.util.stream.Collectors.toList;

import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import javax.ws.rs.GET;
import javax.ws.rs.PATCH;
import javax.ws.rs.Path;
import javax.ws.rs.core.MediaType;
import javax.ws.rs.core.Response;
import org.scmptcp.api.AuditJson;
import org.scmptcp.api.AuditQuery;
import org.scmptcp.api.EventQuery;
import org.scmptcp.api.Json;
import org.scmptcp.api.Sample;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.SettingInfo;

/** The application as a whole. */
@Path("/")
public final class HealthResource extends Resource {
    // A sample is taken each second. An older one than this says nothing about now.
    private static final long FRESH_SAMPLE_MS = 10_000;

    @GET
    @Path("status")
    public Response status() {
        return ok(Json.status(service().status()));
    }

    @GET
    @Path("events")
    public Response events() {
        return ok(Json.events(service().events(EventQuery.parse(query()))));
    }

    @GET
    @Path("audit")
    public Response audit() {
        return ok(AuditJson.entries(auditTrail().entries(AuditQuery.parse(query()))));
    }

    @GET
    @Path("history")
    public Response history() {
        long afterMs = parameter("afterMs").map(text -> ClientText.number("afterMs", text, Long.MAX_VALUE)).orElse(0L);
        return ok(Json.history(service().history(afterMs)));
    }

    @GET
    @Path("observation")
    public Response observation() {
        return ok(Json.observation(service().observation()));
    }

    @GET
    @Path("metrics")
    public Response metrics() {
        ScmptcpService service = service();
        Optional<Sample> latest =
                service.history(System.currentTimeMillis() - FRESH_SAMPLE_MS).stream().reduce((older, newer) -> newer);
        String text = Metrics.text(service.status(), latest, service.links())
                + Metrics.planText(service.plan(), service.handovers(Metrics.MAX_HANDOVERS));
        return Response.ok(text, Metrics.MEDIA_TYPE).build();
    }

    @GET
    @Path("policies")
    public Response policies() {
        return ok(Json.policies(service().policies()));
    }

    @GET
    @Path("settings")
    public Response settings() {
        return ok(Json.settings(service().settings()));
    }

    @PATCH
    @Path("settings")
    public Response configure(InputStream stream) {
        List<String> names = service().settings().stream().map(SettingInfo::name).collect(toList());
        service().configure(Body.read(stream, names).asTexts());
        return settings();
    }

    @GET
    @Path("user")
    public Response user() {
        return ok(object().put("name", caller().user().orElseThrow()).put("admin", caller().mayAct()));
    }

    @GET
    @Path("openapi.json")
    public Response document() {
        return Response.ok(Contract.open(), MediaType.APPLICATION_JSON_TYPE).build();
    }
}
