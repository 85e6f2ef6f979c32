package org.scmptcp.rest;

import java.io.InputStream;
import javax.ws.rs.DELETE;
import javax.ws.rs.GET;
import javax.ws.rs.POST;
import javax.ws.rs.PUT;
import javax.ws.rs.Path;
import javax.ws.rs.PathParam;
import javax.ws.rs.core.Response;
import org.scmptcp.api.FlowId;
import org.scmptcp.api.Json;
import org.scmptcp.api.Query;

/** Connections, subflows and other flows. */
@Path("/")
public final class ConnectionsResource extends Resource {
    @GET
    @Path("connections")
    public Response connections() {
        return ok(Json.connections(service().connections(Query.parse(query()))));
    }

    @GET
    @Path("connections/{connection}")
    public Response connection(@PathParam("connection") String connection) {
        return ok(Json.connection(service().connection(connection)));
    }

    @GET
    @Path("connections/{connection}/explanation")
    public Response explainConnection(@PathParam("connection") String connection) {
        return ok(Json.explanation(service().explain(connection)));
    }

    @GET
    @Path("subflows")
    public Response subflows() {
        return ok(Json.subflows(service().subflows(Query.parse(query()))));
    }

    @GET
    @Path("flows")
    public Response flows() {
        return ok(Json.flows(service().flows(Query.parse(query()))));
    }

    @POST
    @Path("flows/reroute")
    public Response rerouteFlow(InputStream stream) {
        service().reroute(flow(), path(stream));
        return underWay("The flow is moving.");
    }

    @GET
    @Path("explanation")
    public Response explainFlow() {
        return ok(Json.explanation(service().explain(flow())));
    }

    @GET
    @Path("pins")
    public Response pins() {
        return ok(Json.pins(service().pins()));
    }

    @PUT
    @Path("pins")
    public Response pinFlow(InputStream stream) {
        return ok(Json.pin(service().pin(flow(), path(stream))));
    }

    @DELETE
    @Path("pins")
    public Response unpinFlow() {
        service().unpin(flow());
        return done();
    }

    private FlowId flow() {
        return FlowId.parse(parameter("src").orElse(""), parameter("dst").orElse(""))
                .over(parameter("protocol").orElse(""));
    }
}
