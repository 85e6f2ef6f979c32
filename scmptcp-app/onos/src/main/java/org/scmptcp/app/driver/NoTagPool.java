package org.scmptcp.app.driver;

import java.util.Set;
import org.onlab.packet.MplsLabel;
import org.onlab.packet.VlanId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.behaviour.MplsQuery;
import org.onosproject.net.behaviour.VlanQuery;
import org.onosproject.net.driver.AbstractHandlerBehaviour;

/**
 * Offers ONOS no VLAN ids or MPLS labels to hand out, like its default driver. Its driver {@code ovs} offers over 4,000
 * at each port. ONOS stores or deletes them whenever that port comes or goes, and looks through all intents for each.
 * With thousands of subflows that takes a core for minutes.
 */
public final class NoTagPool extends AbstractHandlerBehaviour implements VlanQuery, MplsQuery {
    @Override
    public Set<VlanId> queryVlanIds(PortNumber port) {
        return Set.of();
    }

    @Override
    public Set<MplsLabel> queryMplsLabels(PortNumber port) {
        return Set.of();
    }
}
