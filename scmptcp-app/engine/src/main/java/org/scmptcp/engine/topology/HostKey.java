package org.scmptcp.engine.topology;

import com.google.auto.value.AutoValue;

/**
 * Names a host as ONOS does: by a MAC address in a VLAN. So a machine with two interfaces is two hosts, and every end
 * behind a router or NAT has that router's key.
 */
@AutoValue
public abstract class HostKey {
    public abstract long mac();

    public abstract int vlan();

    public static HostKey of(long mac, int vlan) {
        return new AutoValue_HostKey(mac, vlan);
    }
}
