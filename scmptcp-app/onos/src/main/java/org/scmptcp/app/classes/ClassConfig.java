package org.scmptcp.app.classes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.function.Consumer;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.config.Config;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.TrafficClass;

/**
 * The classes under {@code apps/org.scmptcp.app/trafficClasses} in the network configuration. It is no bare list, since
 * ONOS's REST API cannot post one of those to its key.
 */
public final class ClassConfig extends Config<ApplicationId> {
    static final String KEY = "trafficClasses";

    private final Consumer<String> refused;

    ClassConfig(Consumer<String> refused) {
        this.refused = refused;
    }

    List<TrafficClass> classes() {
        return ClassFormat.read(new ByteArrayInputStream(node().toString().getBytes(UTF_8)));
    }

    /** Throws instead of returning false, since only then does ONOS tell the operator the cause. */
    @Override
    public boolean isValid() {
        try {
            ScmptcpException.Kind.BAD_INPUT.unless(subject().name().equals(ScmptcpService.APP_NAME), ClassFormat.KEY,
                    "they belong under apps/%s", ScmptcpService.APP_NAME);
            classes();
            return true;
        } catch (ScmptcpException e) {
            String cause = e.field() + ": " + e.getMessage();
            refused.accept(cause);
            throw new IllegalArgumentException(cause, e);
        }
    }
}
