package org.scmptcp.app;

import java.util.Map;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.scmptcp.api.ScmptcpService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and stops the application on this node. The class's name is that under which the settings are configured. */
@Component(immediate = true)
public class ScmptcpManager {
    @Reference
    protected Onos onos;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private Member member;
    private ServiceRegistration<ScmptcpService> registration;

    @Activate
    protected void activate(BundleContext context, Map<String, Object> properties) {
        member = new Member(onos, OrderFile.DEFAULT.getParent(), properties);
        try {
            member.start();
            registration = context.registerService(ScmptcpService.class, member.front.service, null);
        } catch (RuntimeException | Error e) {
            // OSGi does not deactivate a component whose activation failed.
            member.stop();
            throw e;
        }
        log.info("Started");
    }

    @Modified
    protected void modified(Map<String, Object> properties) {
        member.modified(properties);
    }

    @Deactivate
    protected void deactivate() {
        member.faults.guarded(registration::unregister);
        member.stop();
        log.info("Stopped");
    }
}
