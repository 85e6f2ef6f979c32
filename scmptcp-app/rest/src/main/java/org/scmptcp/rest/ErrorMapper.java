package org.scmptcp.rest;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.common.base.CharMatcher;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import javax.ws.rs.NotAllowedException;
import javax.ws.rs.NotFoundException;
import javax.ws.rs.core.Context;
import javax.ws.rs.core.Response;
import javax.ws.rs.core.UriInfo;
import javax.ws.rs.ext.ExceptionMapper;
import org.onlab.osgi.ServiceNotFoundException;
import org.scmptcp.api.ScmptcpException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns whatever a request throws into a JSON error. Only the application's own faults are logged. */
public final class ErrorMapper implements ExceptionMapper<Exception> {
    private static final Logger LOG = LoggerFactory.getLogger(ErrorMapper.class);

    @Context
    private UriInfo uri;

    @Override
    public Response toResponse(Exception thrown) {
        HttpError error = thrown instanceof NotFoundException ? noRoute(uri.getPath()) : translate(thrown);
        Response.ResponseBuilder answer = Resource.json(error.kind.status, error.json());
        if (thrown instanceof NotAllowedException) {
            answer.allow(allowed((NotAllowedException) thrown));
        }
        return answer.build();
    }

    static HttpError translate(Exception thrown) {
        if (thrown instanceof HttpError) {
            return (HttpError) thrown;
        }
        if (thrown instanceof ScmptcpException) {
            ScmptcpException refusal = (ScmptcpException) thrown;
            return HttpError.Kind.valueOf(refusal.kind().name()).of(refusal.field(), refusal.getMessage());
        }
        if (thrown instanceof NotAllowedException) {
            return HttpError.Kind.METHOD_NOT_ALLOWED.of(
                    "method", "this route takes only " + String.join(", ", allowed((NotAllowedException) thrown)));
        }
        if (thrown instanceof ServiceNotFoundException) {
            return HttpError.Kind.UNAVAILABLE.of(null, "scMPTCP is starting or stopped; if this lasts, see ONOS's log");
        }
        if (thrown instanceof IllegalStateException) {
            LOG.warn("A REST request could not be served: {}", thrown.toString());
            return HttpError.Kind.UNAVAILABLE.of(null, Objects.toString(thrown.getMessage(), "scMPTCP is in trouble"));
        }
        LOG.error("A REST request failed", thrown);
        return HttpError.Kind.INTERNAL.of(null, "the request failed inside scMPTCP; see ONOS's log");
    }

    static HttpError noRoute(String path) {
        String given = "/" + CharMatcher.is('/').trimFrom(path);
        String[] words = given.split("/");
        // A template is compared as the client would have filled it.
        List<String> routes = Contract.paths().stream().map(template -> {
            String[] parts = template.split("/");
            return IntStream.range(0, parts.length)
                    .mapToObj(at -> parts[at].startsWith("{") && at < words.length ? words[at] : parts[at])
                    .collect(joining("/"));
        }).collect(toList());
        return HttpError.Kind.NOT_FOUND.of("url", "there is no route " + ClientText.quote(given)
                + ClientText.suggestion(given, routes).orElse("; " + Contract.basePath() + "/openapi.json lists them"));
    }

    private static Set<String> allowed(NotAllowedException thrown) {
        return new TreeSet<>(thrown.getResponse().getAllowedMethods());
    }
}
