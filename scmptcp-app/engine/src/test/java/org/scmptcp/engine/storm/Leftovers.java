package org.scmptcp.engine.storm;

import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.topology.Topology;

/**
 * Searches all that an engine refers to for tables that are not empty. It goes by reflection, so a table that is added
 * later is checked too, unless it is listed here with its reason.
 */
final class Leftovers {
    /** They describe the network, the settings and the operator's orders. */
    private static final Set<String> DESCRIPTIONS = Set.of("Network.hosts", "EngineEnvironment.settings",
            "Network.shortestPaths", "Network.drains", "Network.drained", "Drains.byId", "PlainRules.byHost",
            "PlainRules.circumstances", "PlainRules.entrances", "PlainRules.homes", "PlainRules.residents",
            "Alphabets.bySwitch", "Alphabets.served", "HostIds.byVlan", "Rebalancer.load", "FloodTree.wanted",
            "FloodTree.open", "FloodTree.ports", "PortProbation.settled", "SwitchSetups.circumstances",
            "SwitchSetups.switches");
    /** They are meant to outlast the flows, each up to its limit. */
    private static final Set<String> HISTORIES = Set.of("EngineEnvironment.events", "EngineEnvironment.counters",
            "Monitor.history", "FlowHistories.withEarlier", "PlainCauses.causes", "HostSymptoms.capableServers",
            "ControlChannel.samplesMs", "PlainForwarder.flooded", "RateLimiter.used", "RollCalls.called",
            "FlowTable.freeSlots");
    /** They have an entry for each link, slot or job, and only the entries must be clean. */
    private static final Set<String> SHELVES =
            Set.of("Side.present", "LinkLoad.gauges", "FlowTable.bySlot", "Scheduler.jobs");
    /** Running totals, which must be back at 0. */
    private static final Set<String> TOTALS =
            Set.of("ConnectionTotals.running", "ConnectionTotals.subflows", "ConnectionTotals.bps",
             "LinkLoad.routedFlows", "LinkLoad.routedBps", "LinkLoad.udpFlows", "LinkLoad.udpBps");
    /** What they hold counts as their owner's. */
    private static final Set<String> CONTAINERS = Set.of("BoundedTable", "Index", "ConnectionList");
    private static final ClassValue<List<Map.Entry<String, Field>>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Map.Entry<String, Field>> computeValue(Class<?> type) {
            List<Map.Entry<String, Field>> fields = new ArrayList<>();
            for (Class<?> each = type; each.getName().startsWith("org.scmptcp."); each = each.getSuperclass()) {
                for (Field field : each.getDeclaredFields()) {
                    String name = each.getSimpleName() + "." + field.getName();
                    if (!Modifier.isStatic(field.getModifiers()) && !DESCRIPTIONS.contains(name)
                            && !HISTORIES.contains(name) && (!field.getType().isPrimitive() || TOTALS.contains(name))) {
                        field.setAccessible(true);
                        fields.add(Map.entry(CONTAINERS.contains(each.getSimpleName()) ? "" : name, field));
                    }
                }
            }
            return fields;
        }
    };

    private final Set<Object> seen = Sets.newIdentityHashSet();
    private final Set<String> found = new TreeSet<>();

    private Leftovers() {
    }

    /** The names of the fields that hold something. */
    static Set<String> in(Engine engine) {
        Leftovers search = new Leftovers();
        search.visit("", engine);
        return search.found;
    }

    private void visit(String name, Object value) {
        if (value instanceof Map) {
            visitTable(name, ((Map<?, ?>) value).values());
        } else if (value instanceof Multimap) {
            visitTable(name, ((Multimap<?, ?>) value).values());
        } else if (value instanceof Collection && !CONTAINERS.contains(value.getClass().getSimpleName())) {
            visitTable(name, (Collection<?>) value);
        } else if (TOTALS.contains(name) ? ((Number) value).doubleValue() != 0 : isOfAFlow(value)) {
            found.add(name);
        } else if (value != null && !(value instanceof Topology) && seen.add(value)) {
            for (Map.Entry<String, Field> field : FIELDS.get(value.getClass())) {
                visit(field.getKey().isEmpty() ? name : field.getKey(), read(field.getValue(), value));
            }
        }
    }

    private void visitTable(String name, Collection<?> values) {
        if (SHELVES.contains(name)) {
            values.stream().filter(Objects::nonNull).forEach(each -> visit(name, each));
        } else if (!values.isEmpty()) {
            found.add(name);
        }
    }

    private static boolean isOfAFlow(Object value) {
        return value instanceof Flow;
    }

    private static Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }
}
