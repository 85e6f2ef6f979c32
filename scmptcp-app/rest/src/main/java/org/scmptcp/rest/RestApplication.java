package org.scmptcp.rest;

import java.util.Map;
import java.util.Set;
import javax.ws.rs.core.Application;

/**
 * What Jersey serves. It is not an ONOS {@code AbstractWebApplication}, whose errors name no field, and whose mappers
 * log a client's mistake as an error of the server.
 */
public final class RestApplication extends Application {
    @Override
    public Set<Class<?>> getClasses() {
        return Set.of(HealthResource.class, ConnectionsResource.class, SubflowResource.class, NetworkResource.class,
                PlanResource.class, ClassesResource.class, WhatIfResource.class, Envelope.class, Guard.class,
                ErrorMapper.class);
    }

    @Override
    public Map<String, Object> getProperties() {
        // WADL would add a route, and needs JAXB, which left the JDK.
        return Map.of("jersey.config.server.wadl.disableWadl", true);
    }
}
