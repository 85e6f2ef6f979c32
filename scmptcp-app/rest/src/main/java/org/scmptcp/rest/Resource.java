package org.scmptcp.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.ws.rs.core.Context;
import javax.ws.rs.core.HttpHeaders;
import javax.ws.rs.core.MediaType;
import javax.ws.rs.core.Response;
import javax.ws.rs.core.SecurityContext;
import javax.ws.rs.core.UriInfo;
import org.onlab.osgi.DefaultServiceDirectory;
import org.onosproject.net.DeviceId;
import org.scmptcp.api.Caller;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpAudit;
import org.scmptcp.api.ScmptcpService;

/** What the routes share. Each route's method is named as its operation is in the {@link Contract}. */
public abstract class Resource {
    /** By which the dashboard tells its requests from a script's. */
    static final String FRONT_END = "Scmptcp-Front-End";

    @Context
    private UriInfo uri;
    @Context
    private SecurityContext login;
    @Context
    private HttpHeaders headers;

    static ScmptcpAudit auditTrail() {
        return DefaultServiceDirectory.getService(ScmptcpAudit.class);
    }

    final Caller caller() {
        return caller(login, headers.getHeaderString(FRONT_END));
    }

    static Caller caller(SecurityContext login, String frontEnd) {
        boolean page = Json.name(Caller.FrontEnd.DASHBOARD).equals(frontEnd);
        return Caller.of(page ? Caller.FrontEnd.DASHBOARD : Caller.FrontEnd.REST,
                Optional.of(login.getUserPrincipal().getName()), login.isUserInRole(Caller.ADMIN));
    }

    final ScmptcpService service() {
        return auditTrail().serviceFor(caller());
    }

    /** The parameters, whose names the {@link Guard} has checked. */
    final Map<String, String> query() {
        Map<String, String> texts = new HashMap<>();
        uri.getQueryParameters().forEach((key, values) -> texts.put(key, values.get(0)));
        return texts;
    }

    /** An empty value is no value. */
    final Optional<String> parameter(String key) {
        return Optional.ofNullable(query().get(key)).map(String::strip).filter(text -> !text.isEmpty());
    }

    /** Reads a body that may name a path. */
    final List<DeviceId> path(InputStream stream) {
        return service().path(Body.read(stream, List.of("path")).texts("path"));
    }

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    static Response ok(ObjectNode json) {
        return json(Response.Status.OK.getStatusCode(), json).build();
    }

    static Response accepted(ObjectNode json) {
        return json(Response.Status.ACCEPTED.getStatusCode(), json).build();
    }

    static Response underWay(String message) {
        return accepted(object().put("message", message));
    }

    static Response done() {
        return Response.noContent().build();
    }

    static Response.ResponseBuilder json(int status, ObjectNode json) {
        return Response.status(status).type(MediaType.APPLICATION_JSON_TYPE).entity(bytes(json));
    }

    static byte[] bytes(ObjectNode json) {
        return (json + "\n").getBytes(UTF_8);
    }
}
