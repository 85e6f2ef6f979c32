package org.scmptcp.rest;

import java.io.InputStream;
import java.util.Optional;
import javax.ws.rs.DELETE;
import javax.ws.rs.GET;
import javax.ws.rs.PUT;
import javax.ws.rs.Path;
import javax.ws.rs.core.MediaType;
import javax.ws.rs.core.Response;
import javax.ws.rs.core.StreamingOutput;
import org.scmptcp.api.HandoverInfo;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.api.PlanJson;
import org.scmptcp.api.ScmptcpService;

/** The contact plan, and the handovers that follow from it. */
@Path("/")
public final class PlanResource extends Resource {
    @GET
    @Path("plan")
    public Response plan() {
        return ok(PlanJson.plan(service().plan(), System.currentTimeMillis()));
    }

    @PUT
    @Path("plan")
    public Response loadPlan(InputStream stream) {
        PlanInfo plan = Upload.read(stream, PlanInfo.MAX_BYTES, service()::loadPlan);
        return ok(PlanJson.plan(Optional.of(plan), System.currentTimeMillis()));
    }

    @DELETE
    @Path("plan")
    public Response clearPlan() {
        service().clearPlan();
        return done();
    }

    @GET
    @Path("plan/export")
    public Response exportPlan() {
        ScmptcpService service = service();
        // A refusal comes before the first byte, and so can still be the answer.
        return Response.ok((StreamingOutput) service::exportPlan, MediaType.APPLICATION_JSON_TYPE).build();
    }

    @GET
    @Path("plan/map")
    public Response planMap() {
        return ok(PlanJson.map(service().plan()));
    }

    @GET
    @Path("handovers")
    public Response handovers() {
        int limit = HandoverInfo.parseLimit(query().get("limit"));
        return ok(PlanJson.handovers(service().handovers(limit), System.currentTimeMillis()));
    }
}
