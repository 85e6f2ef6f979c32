package org.scmptcp.sim;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A connection's own host, or one that connections share, such as a site. */
final class Host {
    private static final int FIRST_SERVER_PORT = 5001;
    private static final int SERVER_PORTS = 25_000;

    final List<Nic> nics = new ArrayList<>();
    /** Only a site's addresses come and go. */
    final boolean isSite;
    /** Those that are running. */
    final Set<SimConnection> transfers = new LinkedHashSet<>();

    private int servers;

    Host(boolean isSite) {
        this.isSite = isSite;
    }

    List<Nic> usableNics() {
        return nics.stream().filter(nic -> nic.usable).collect(toList());
    }

    void setUsable(Nic nic, boolean usable) {
        nic.usable = usable;
        transfers.forEach(SimConnection::addressesChanged);
    }

    /** Servers have ports of their own, so that two sites do not run out of tuples. */
    int nextServerPort() {
        return FIRST_SERVER_PORT + servers++ % SERVER_PORTS;
    }
}
