package org.scmptcp.rest;

import java.util.Map;
import java.util.Set;
import javax.ws.rs.container.ContainerRequestContext;
import javax.ws.rs.container.ContainerRequestFilter;
import javax.ws.rs.container.ContainerResponseContext;
import javax.ws.rs.container.ContainerResponseFilter;
import javax.ws.rs.container.PreMatching;
import javax.ws.rs.core.HttpHeaders;

/** The headers of every request and answer. No answer grants access to another site. */
@PreMatching
public final class Envelope implements ContainerRequestFilter, ContainerResponseFilter {
    static final Map<String, String> HEADERS = Map.of(
            "Cache-Control", "no-store",
            "X-Content-Type-Options", "nosniff",
            "Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'",
            "Cross-Origin-Resource-Policy", "same-origin");
    private static final Set<String> WITH_BODY = Set.of("POST", "PUT", "PATCH");

    @Override
    public void filter(ContainerRequestContext request) {
        // Each route has one format, so there is nothing to negotiate, or to refuse a client for.
        request.getHeaders().remove(HttpHeaders.ACCEPT);
        if (!WITH_BODY.contains(request.getMethod())) {
            // Many clients name a type with every request, and Jersey would look for a route that takes a body.
            request.getHeaders().remove(HttpHeaders.CONTENT_TYPE);
        }
    }

    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
        HEADERS.forEach(response.getHeaders()::putSingle);
    }
}
