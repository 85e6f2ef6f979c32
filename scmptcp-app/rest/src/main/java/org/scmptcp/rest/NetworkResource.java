package org.scmptcp.rest;

import static java.util.stream.Collectors.toList;

import java.io.InputStream;
import java.util.List;
import java.util.function.Predicate;
import javax.ws.rs.DELETE;
import javax.ws.rs.GET;
import javax.ws.rs.POST;
import javax.ws.rs.Path;
import javax.ws.rs.core.Response;
import org.onosproject.net.DeviceId;
import org.scmptcp.api.Json;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.ScmptcpException;

/** Switches and links, and their drains. */
@Path("/")
public final class NetworkResource extends Resource {
    @GET
    @Path("topology")
    public Response topology() {
        return ok(Json.topology(service().topology()));
    }

    @GET
    @Path("links")
    public Response links() {
        Predicate<LinkInfo> wanted = flag("bottleneck", LinkInfo::bottleneck).and(flag("drained", LinkInfo::drained))
                .and(parameter("switch").map(this::touching).orElse(link -> true));
        return ok(Json.links(service().links().stream().filter(wanted).collect(toList())));
    }

    @GET
    @Path("bottlenecks")
    public Response bottlenecks() {
        return ok(Json.bottlenecks(service().bottlenecks()));
    }

    @GET
    @Path("drains")
    public Response drains() {
        return ok(Json.drains(service().drains()));
    }

    @POST
    @Path("drains")
    public Response drain(InputStream stream) {
        String target = Body.read(stream, List.of("target")).text("target")
                .orElseThrow(() -> HttpError.badInput("target", "the key target is needed: a link or a switch"));
        return accepted(Json.drain(service().drain(target)));
    }

    // A link's name has slashes, which proxies and servers disagree about in a URL's path.
    @DELETE
    @Path("drains")
    public Response restore() {
        service().restore(parameter("target").orElseThrow());
        return done();
    }

    private Predicate<LinkInfo> flag(String key, Predicate<LinkInfo> property) {
        return parameter(key).map(text -> ClientText.truth(key, text) ? property : property.negate())
                .orElse(link -> true);
    }

    private Predicate<LinkInfo> touching(String name) {
        DeviceId id;
        try {
            id = service().path(List.of(name)).get(0);
        } catch (ScmptcpException e) {
            boolean ambiguous = e.kind() == ScmptcpException.Kind.CONFLICT;
            throw (ambiguous ? HttpError.Kind.CONFLICT : HttpError.Kind.NOT_FOUND).of("switch", e.getMessage());
        }
        return link -> link.src().deviceId().equals(id) || link.dst().deviceId().equals(id);
    }
}
