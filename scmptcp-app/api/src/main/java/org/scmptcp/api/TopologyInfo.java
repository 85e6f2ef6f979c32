package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import org.onosproject.net.LinkKey;

/** The network as scMPTCP uses it, for drawing. Each list is sorted. */
@AutoValue
public abstract class TopologyInfo {
    public static final int MAX_HOSTS = 10_000;

    public abstract List<SwitchInfo> switches();

    /** Each direction of each link between switches. */
    public abstract List<LinkInfo> links();

    /** Each direction of each port at which a host is known. */
    public abstract List<LinkInfo> accessLinks();

    /**
     * One direction of each link that has failed, or whose switch is down. One that the contact plan ended is not
     * among them, nor one that has been gone for an hour between two switches that are up.
     */
    public abstract List<LinkKey> downLinks();

    /** Up to {@value #MAX_HOSTS}. */
    public abstract List<HostInfo> hosts();

    public static TopologyInfo of(List<SwitchInfo> switches, List<LinkInfo> links, List<LinkInfo> accessLinks,
            List<LinkKey> downLinks, List<HostInfo> hosts) {
        return new AutoValue_TopologyInfo(List.copyOf(switches), List.copyOf(links), List.copyOf(accessLinks),
                List.copyOf(downLinks), List.copyOf(hosts));
    }
}
