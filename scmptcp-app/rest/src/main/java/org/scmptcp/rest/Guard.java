package org.scmptcp.rest;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.ws.rs.HttpMethod;
import javax.ws.rs.container.ContainerRequestContext;
import javax.ws.rs.container.ContainerRequestFilter;
import javax.ws.rs.container.ResourceInfo;
import javax.ws.rs.core.Context;
import javax.ws.rs.core.HttpHeaders;
import javax.ws.rs.core.MediaType;
import org.scmptcp.api.Caller;

/** Decides whether a request may reach its route. The web server has checked the login already. */
public final class Guard implements ContainerRequestFilter {
    private static final String FETCH_SITE = "Sec-Fetch-Site";
    private static final String ORIGIN = "Origin";
    private static final Set<String> READS = Set.of(HttpMethod.GET, HttpMethod.HEAD);

    @Context
    private ResourceInfo route;

    @Override
    public void filter(ContainerRequestContext request) {
        String method = request.getMethod();
        if (method.equals(HttpMethod.OPTIONS)) {
            // Jersey answers with the route's methods.
            return;
        }
        if (!READS.contains(method)) {
            requireAdmin(request);
            requireOwnSite(request.getHeaderString(FETCH_SITE), request.getHeaderString(ORIGIN),
                    request.getHeaderString(HttpHeaders.HOST));
            if (!method.equals(HttpMethod.DELETE)) {
                requireJson(request.getHeaderString(HttpHeaders.CONTENT_TYPE));
            } else if (request.hasEntity()) {
                throw HttpError.badInput(Body.FIELD, "DELETE takes no body; its parameters go in the URL");
            }
        }
        checkQuery(route.getResourceMethod().getName(), request.getUriInfo().getQueryParameters());
    }

    /** The service would refuse a viewer too, but only once the body had been read and checked. */
    private void requireAdmin(ContainerRequestContext request) {
        Caller caller = Resource.caller(request.getSecurityContext(), request.getHeaderString(Resource.FRONT_END));
        if (!caller.mayAct()) {
            String cause = "only a user with the role admin may change anything";
            URI uri = request.getUriInfo().getRequestUri();
            String detail = "url=" + uri.getPath() + (uri.getQuery() == null ? "" : "?" + uri.getQuery());
            Resource.auditTrail().refused(caller, route.getResourceMethod().getName(), detail, cause);
            throw HttpError.Kind.FORBIDDEN.of("user", cause);
        }
    }

    /**
     * A browser adds the login that it holds to any page's requests, but also says whose page it is. Its own verdict
     * comes first, since a proxy may have changed the host. It gives one only over HTTPS and to localhost. A client
     * that sends neither header is not a page.
     */
    static void requireOwnSite(String fetchSite, String origin, String host) {
        String rule = "a page on another site may not change anything";
        if (fetchSite != null) {
            if (!fetchSite.equals("same-origin") && !fetchSite.equals("none")) {
                throw HttpError.Kind.FORBIDDEN.of(FETCH_SITE, rule);
            }
        } else if (origin != null && !origin.replaceFirst("^https?://", "//").equalsIgnoreCase("//" + host)) {
            throw HttpError.Kind.FORBIDDEN.of(ORIGIN, rule + ", and " + ClientText.quote(origin) + " is one");
        }
    }

    /** A form cannot send this type, and a script on another site must first ask for a grant, which it never gets. */
    static void requireJson(String contentType) {
        if (contentType == null || !contentType.split(";", 2)[0].strip().equalsIgnoreCase(MediaType.APPLICATION_JSON)) {
            throw HttpError.Kind.UNSUPPORTED_MEDIA_TYPE.of(
                    HttpHeaders.CONTENT_TYPE, "send the header Content-Type: application/json, even without a body");
        }
    }

    static void checkQuery(String operationId, Map<String, List<String>> query) {
        List<String> keys = Contract.queryKeys(operationId);
        query.forEach((key, values) -> {
            ClientText.requireKnown("parameter", key, keys);
            if (values.size() > 1) {
                throw HttpError.badInput(key, "the parameter is given twice");
            }
        });
        for (String key : Contract.requiredQueryKeys(operationId)) {
            if (query.getOrDefault(key, List.of()).stream().allMatch(String::isBlank)) {
                throw HttpError.badInput(key, "the parameter " + key + " is needed");
            }
        }
    }
}
