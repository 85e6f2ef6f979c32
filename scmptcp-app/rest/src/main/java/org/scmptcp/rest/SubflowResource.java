package org.scmptcp.rest;

import java.io.InputStream;
import java.util.List;
import javax.ws.rs.DELETE;
import javax.ws.rs.GET;
import javax.ws.rs.POST;
import javax.ws.rs.PUT;
import javax.ws.rs.Path;
import javax.ws.rs.PathParam;
import javax.ws.rs.core.Response;
import org.scmptcp.api.Json;

/** One subflow, and what can be done to it. */
@Path("connections/{connection}/subflows/{srcPort}")
public final class SubflowResource extends Resource {
    private static final int MAX_PORT = 65_535;

    @PathParam("connection")
    private String connection;

    // As a number, Jersey would answer a bad one with a bare 404.
    @PathParam("srcPort")
    private String srcPortText;

    @GET
    @Path("explanation")
    public Response explainSubflow() {
        return ok(Json.explanation(service().explain(connection, srcPort())));
    }

    @POST
    @Path("open")
    public Response open(InputStream stream) {
        Body body = Body.read(stream, List.of("count", "addressId", "backup"));
        int count = body.integer("count").orElse(1);
        service().open(connection, srcPort(), count, body.integer("addressId"), body.truth("backup").orElse(false));
        return underWay("The host is being told to open " + count + (count == 1 ? " subflow." : " subflows."));
    }

    @DELETE
    public Response close() {
        service().close(connection, srcPort());
        return underWay("The host is being told to close the subflow.");
    }

    @POST
    @Path("reroute")
    public Response reroute(InputStream stream) {
        service().reroute(connection, srcPort(), path(stream));
        return underWay("The subflow is moving, unless it is on that path already.");
    }

    @PUT
    @Path("pin")
    public Response pin(InputStream stream) {
        return ok(Json.pin(service().pin(connection, srcPort(), path(stream))));
    }

    @DELETE
    @Path("pin")
    public Response unpin() {
        service().unpin(connection, srcPort());
        return done();
    }

    private int srcPort() {
        return (int) ClientText.number("srcPort", srcPortText, MAX_PORT);
    }
}
