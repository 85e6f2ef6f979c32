package org.scmptcp.rest;

import java.io.IOException;
import javax.servlet.RequestDispatcher;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import javax.ws.rs.core.HttpHeaders;
import javax.ws.rs.core.MediaType;

/** Words as JSON what the web server refuses before Jersey sees it. Jetty asks only for GET, HEAD and POST. */
public final class ErrorPage extends HttpServlet {
    private static final long serialVersionUID = 1L;

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        Object status = request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE);
        HttpError error = status == null ? ErrorMapper.noRoute(request.getServletPath()) : error((Integer) status);
        response.setStatus(error.kind.status);
        response.setContentType(MediaType.APPLICATION_JSON);
        Envelope.HEADERS.forEach(response::setHeader);
        response.getOutputStream().write(Resource.bytes(error.json()));
    }

    private static HttpError error(int status) {
        switch (status) {
            case HttpServletResponse.SC_UNAUTHORIZED:
                return HttpError.Kind.UNAUTHORIZED.of(
                        HttpHeaders.AUTHORIZATION, "log in with the name and password of an ONOS user");
            case HttpServletResponse.SC_FORBIDDEN:
                return HttpError.Kind.FORBIDDEN.of("user", "this user has neither the role viewer nor admin");
            default:
                return HttpError.badInput(null, "the request's URL or one of its headers is malformed");
        }
    }
}
