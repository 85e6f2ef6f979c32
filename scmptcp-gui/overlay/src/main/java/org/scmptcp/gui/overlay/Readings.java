package org.scmptcp.gui.overlay;

import com.google.common.base.Suppliers;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.ScmptcpService;

/** The overlay's only use of the service. All browsers share a reading, so more of them cost the engine nothing. */
final class Readings {
    private static final long SHARED_MS = 500;

    private final Supplier<List<LinkInfo>> links;
    private final Supplier<List<ConnectionInfo>> connections;

    Readings(ScmptcpService service) {
        links = Suppliers.memoizeWithExpiration(service::links, SHARED_MS, TimeUnit.MILLISECONDS);
        connections = Suppliers.memoizeWithExpiration(service::connections, SHARED_MS, TimeUnit.MILLISECONDS);
    }

    List<LinkInfo> links() {
        return links.get();
    }

    List<ConnectionInfo> connections() {
        return connections.get();
    }
}
