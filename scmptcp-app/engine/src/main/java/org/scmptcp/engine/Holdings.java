package org.scmptcp.engine;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import org.scmptcp.engine.topology.Port;

/** How many of the {@link FlowTable}'s flows were opened from each host port, and how many end at each switch. */
final class Holdings {
    private final Multiset<Port> bySource = HashMultiset.create();
    private final Multiset<String> bySwitch = HashMultiset.create();

    void add(Flow flow) {
        bySource.add(flow.route.source());
        bySwitch.addAll(flow.route.endSwitches());
    }

    void remove(Flow flow) {
        bySource.remove(flow.route.source());
        flow.route.endSwitches().forEach(bySwitch::remove);
    }

    int from(Port source) {
        return bySource.count(source);
    }

    int at(String switchId) {
        return bySwitch.count(switchId);
    }
}
