package org.scmptcp.rest;

import java.io.InputStream;
import javax.ws.rs.DELETE;
import javax.ws.rs.GET;
import javax.ws.rs.PUT;
import javax.ws.rs.Path;
import javax.ws.rs.core.Response;
import org.scmptcp.api.ClassInfo;
import org.scmptcp.api.ClassJson;

/** The traffic classes. */
@Path("classes")
public final class ClassesResource extends Resource {
    @GET
    public Response classes() {
        return ok(ClassJson.classes(service().classes()));
    }

    @PUT
    public Response loadClasses(InputStream stream) {
        return ok(ClassJson.classes(Upload.read(stream, ClassInfo.MAX_BYTES, service()::loadClasses)));
    }

    @DELETE
    public Response clearClasses() {
        service().clearClasses();
        return done();
    }
}
