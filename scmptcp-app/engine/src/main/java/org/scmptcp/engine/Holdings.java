package org.scmptcp.engine;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.List;

/** How many of the {@link FlowTable}'s flows each source opened, and how many cross each switch. */
final class Holdings {
    private final Multiset<Source> bySource = HashMultiset.create();
    private final Multiset<String> bySwitch = HashMultiset.create();

    void add(Flow flow) {
        bySource.addAll(sources(flow));
        bySwitch.addAll(flow.route.switches());
    }

    void remove(Flow flow) {
        sources(flow).forEach(bySource::remove);
        flow.route.switches().forEach(bySwitch::remove);
    }

    /** An unproven join uses up no source's limit, but its rules do take room. */
    private static List<Source> sources(Flow flow) {
        return flow.claim == null ? Source.opening(flow) : List.of();
    }

    int of(Source source) {
        return bySource.count(source);
    }

    int through(String switchId) {
        return bySwitch.count(switchId);
    }
}
