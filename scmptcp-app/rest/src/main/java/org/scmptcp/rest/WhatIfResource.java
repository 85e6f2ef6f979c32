package org.scmptcp.rest;

import javax.ws.rs.GET;
import javax.ws.rs.Path;
import javax.ws.rs.core.MediaType;
import javax.ws.rs.core.Response;
import javax.ws.rs.core.StreamingOutput;
import org.scmptcp.api.PredictionJson;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Supposition;

/** Predictions, and the live network as a scenario. Neither changes anything, so viewers may ask. */
@Path("/")
public final class WhatIfResource extends Resource {
    @GET
    @Path("whatif")
    public Response whatIf() {
        return ok(PredictionJson.prediction(service().whatIf(Supposition.parse(query()))));
    }

    @GET
    @Path("scenario")
    public Response exportScenario() {
        ScmptcpService service = service();
        return Response.ok((StreamingOutput) service::exportScenario, MediaType.APPLICATION_JSON_TYPE).build();
    }
}
