package org.scmptcp.rest;

import java.io.InputStream;
import org.onosproject.rest.ApiDocProvider;
import org.onosproject.rest.ApiDocService;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Lists the OpenAPI document in ONOS's Swagger UI, which reads no later version of the specification than 2.0. */
@Component(immediate = true)
public class DocsRegistration {
    @Reference
    protected ApiDocService docs;

    private final ApiDocProvider provider =
            new ApiDocProvider(Contract.basePath(), "scMPTCP", Contract.class.getClassLoader()) {
                @Override
                public InputStream docs() {
                    return Contract.open();
                }
            };

    @Activate
    protected void activate() {
        docs.register(provider);
    }

    @Deactivate
    protected void deactivate() {
        docs.unregister(provider);
    }
}
