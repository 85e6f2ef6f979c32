package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;

/** The network as scMPTCP uses it, for drawing. Each list is sorted. */
@AutoValue
public abstract class TopologyInfo {
    public static final int MAX_HOSTS = 10_000;

    public abstract List<SwitchInfo> switches();

    /** Each direction of each link between switches. */
    public abstract List<LinkInfo> links();

    /** Each direction of each port at which a host is known. */
    public abstract List<LinkInfo> accessLinks();

    /** Up to {@value #MAX_HOSTS}. */
    public abstract List<HostInfo> hosts();

    public static TopologyInfo of(List<SwitchInfo> switches, List<LinkInfo> links, List<LinkInfo> accessLinks,
            List<HostInfo> hosts) {
        return new AutoValue_TopologyInfo(List.copyOf(switches), List.copyOf(links), List.copyOf(accessLinks),
                List.copyOf(hosts));
    }
}
