package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The application's health, as the cluster's leader sees it. */
@AutoValue
public abstract class Status {
    /** Whether there is anything to attend to. */
    public enum Health { OK, WARNING }

    /** The setting {@code mode}. */
    public enum Mode {
        ACTIVE,
        /** No packet is requested or sent, no rule is installed, and actions are refused. */
        OBSERVE
    }

    public abstract String policy();

    public abstract int switches();

    /** The usable links. Each direction counts as one. */
    public abstract int links();

    /** The links whose capacity is not configured, and so is taken from their port's speed. */
    public abstract int linksWithoutCapacity();

    /** The hosts' interfaces. A host with two of them counts twice. */
    public abstract int hosts();

    /** The flows that are steered or about to be: subflows, plain TCP and UDP. */
    public abstract int flows();

    /** The MPTCP connections that have not been seen to end, idle ones included. */
    public abstract int connections();

    /** Those of them that have a subflow with rules. */
    public abstract int activeConnections();

    /** The subflows that have rules. */
    public abstract int subflows();

    /** The plain rules, and others that belong to no flow, that switches have yet to confirm. */
    public abstract int plainRulesPending();

    /**
     * The ports that have lately come up and may yet turn out to be links, so that the controller relays their floods.
     * With none, and no rules pending, the switches need no controller to forward.
     */
    public abstract int portsOnProbation();

    /** False while some or all new TCP is left to the plain rules: in an overload, a recovery or the mode observe. */
    public abstract boolean intercepting();

    /** Events and reasons since the application started or the leader changed, by name. */
    public abstract Map<String, Long> counters();

    /** From when a flow was found to need rules, as at its third ACK, until the switches had confirmed them. */
    public abstract Histogram steerTimes();

    /** From when a flow's route was known to be broken until the switches had confirmed another's rules. */
    public abstract Histogram repairTimes();

    /** What the operator should attend to, each with what to do. */
    public abstract List<String> warnings();

    /** The same warnings, in parts. */
    public abstract List<Warning> problems();

    public abstract Mode mode();

    /** Access links included. Each direction counts as one. */
    public abstract int bottlenecks();

    /** The links between switches that are a bottleneck either way. Each counts once, as on a map. */
    public abstract int fullLinks();

    /** The same for the hosts' own links. */
    public abstract int fullAccessLinks();

    public abstract int pins();

    public abstract int drains();

    public abstract long uptimeMs();

    /** The cluster's nodes, by id. A single node leads a cluster of one. */
    public abstract List<NodeInfo> nodes();

    /** The id of the node that runs the engine. */
    public Optional<String> leader() {
        return nodes().stream().filter(node -> node.role() == NodeInfo.Role.LEADER).map(NodeInfo::id).findAny();
    }

    public Health health() {
        return warnings().isEmpty() ? Health.OK : Health.WARNING;
    }

    public static Builder builder() {
        return new AutoValue_Status.Builder().problems(List.of()).mode(Mode.ACTIVE).bottlenecks(0).pins(0).drains(0)
                .steerTimes(Histogram.EMPTY).repairTimes(Histogram.EMPTY)
                .activeConnections(0).subflows(0).fullLinks(0).fullAccessLinks(0)
                .portsOnProbation(0).uptimeMs(0).nodes(List.of());
    }

    /** Builds a status. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder policy(String policy);

        public abstract Builder switches(int count);

        public abstract Builder links(int count);

        public abstract Builder linksWithoutCapacity(int count);

        public abstract Builder hosts(int count);

        public abstract Builder flows(int count);

        public abstract Builder connections(int count);

        public abstract Builder activeConnections(int count);

        public abstract Builder subflows(int count);

        public abstract Builder plainRulesPending(int count);

        public abstract Builder portsOnProbation(int count);

        public abstract Builder intercepting(boolean intercepting);

        public abstract Builder counters(Map<String, Long> counters);

        public abstract Builder steerTimes(Histogram times);

        public abstract Builder repairTimes(Histogram times);

        public abstract Builder warnings(List<String> warnings);

        public abstract Builder problems(List<Warning> problems);

        public abstract Builder mode(Mode mode);

        public abstract Builder bottlenecks(int count);

        public abstract Builder fullLinks(int count);

        public abstract Builder fullAccessLinks(int count);

        public abstract Builder pins(int count);

        public abstract Builder drains(int count);

        public abstract Builder uptimeMs(long ms);

        public abstract Builder nodes(List<NodeInfo> nodes);

        public abstract Status build();
    }
}
