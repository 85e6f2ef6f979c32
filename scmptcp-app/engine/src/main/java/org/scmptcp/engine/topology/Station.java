package org.scmptcp.engine.topology;

import com.google.auto.value.AutoValue;

/** A network interface as Ethernet knows it. Every end behind a router or NAT has that router's. */
@AutoValue
public abstract class Station {
    public abstract long mac();

    public abstract int vlan();

    public static Station of(long mac, int vlan) {
        return new AutoValue_Station(mac, vlan);
    }
}
