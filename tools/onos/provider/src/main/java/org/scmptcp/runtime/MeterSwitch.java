package org.scmptcp.runtime;

import org.onosproject.component.ComponentService;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Disables the meter manager. It cannot run on the stores of ONOS 2.4, and ONOS is not READY while it is awaited. */
@Component(immediate = true)
public final class MeterSwitch {
    @Reference
    private ComponentService components;

    @Activate
    void activate() {
        components.deactivate(null, "org.onosproject.net.meter.impl.MeterManager");
    }
}
