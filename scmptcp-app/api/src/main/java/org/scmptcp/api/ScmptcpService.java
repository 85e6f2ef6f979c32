package org.scmptcp.api;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.onosproject.event.ListenerService;
import org.onosproject.net.DeviceId;

/**
 * What scMPTCP knows, and what an operator can have it do. Each call may block briefly.
 *
 * <p>A connection is named by its id, or by either of its tokens as eight hexadecimal digits. A subflow is named by
 * its connection and its source port. An action returns once it is under way.
 *
 * <p>A call that is refused changes nothing, and throws {@link ScmptcpException}, which names the field at fault. In
 * the mode {@code observe}, every action that would move traffic is refused. {@link IllegalStateException} means that
 * the application itself is in trouble: its engine does not answer, a pin, drain or plan cannot be stored, or its
 * cluster has no leader yet. Every node of a cluster answers for all, by asking the leader.
 */
public interface ScmptcpService extends ListenerService<ScmptcpEvent, ScmptcpListener> {
    /** The application's name in ONOS. */
    String APP_NAME = "org.scmptcp.app";

    @Question
    Status status();

    /** All the connections that have not been seen to end, in the order in which they were first seen. */
    @Question
    List<ConnectionInfo> connections();

    /** The connections that match, each with all its subflows. */
    @Question
    Page<ConnectionInfo> connections(Query query);

    @Question
    Page<SubflowInfo> subflows(Query query);

    /** The steered flows that are no subflows: UDP and plain TCP. */
    @Question
    Page<SubflowInfo> flows(Query query);

    /** One connection. A token that several connections have is a conflict. */
    @Question
    ConnectionInfo connection(String connection);

    /** The load on each direction of each usable link between switches, sorted by its source. */
    @Question
    List<LinkInfo> links();

    /** The bottlenecks, access links included, the oldest first. */
    @Question
    List<Bottleneck> bottlenecks();

    @Question
    TopologyInfo topology();

    /**
     * The totals of each of the last 600 measured seconds that lies after a time since 1970, oldest first. Pass 0 for
     * all. Nothing is measured without switches, or while a restarted ONOS is finding them again.
     */
    @Question
    List<Sample> history(long afterMs);

    /** Reads the event log. It is bounded, but routine events never push out the others. */
    @Question
    EventPage events(EventQuery query);

    /** What sFlow's packet samples show, in either mode. */
    @Question
    Observation observation();

    /** Explains each subflow of a connection. */
    @Question
    Explanation explain(String connection);

    @Question
    Explanation explain(String connection, int srcPort);

    /** Explains any flow, subflow or not. One that was never seen is explained too, as far as can be. */
    @Question
    Explanation explain(FlowId flow);

    @Question
    List<SettingInfo> settings();

    /** The policies that can be chosen: the built-in ones, and then the plug-ins by name. */
    @Question
    default List<PolicyInfo> policies() {
        return List.of();
    }

    /**
     * Changes settings, all or none, and returns once they are in force.
     *
     * @param values by name; null stands for the default
     */
    void configure(Map<String, String> values);

    /** Turns the ids or {@code name} annotations of switches into a path for {@link #reroute} or {@link #pin}. */
    @Question
    List<DeviceId> path(List<String> switches);

    /**
     * Tells a host to open more subflows between the same addresses as one that it has, within the client's limit.
     *
     * @param addressId the MPTCP id of another of the host's addresses, to start them from
     */
    void open(String connection, int srcPort, int count, Optional<Integer> addressId, boolean backup);

    /** Tells a host to close a subflow, which must be neither pinned nor the connection's last. */
    void close(String connection, int srcPort);

    /**
     * Moves a subflow without loss: to the given path or, if that is empty, to the one that the policy prefers now.
     * The policy may move it again. A pinned subflow is refused, and so is a path that is drained or that it is on.
     */
    void reroute(String connection, int srcPort, List<DeviceId> path);

    /** The same for any steered flow. The path runs from the end that is named first. */
    void reroute(FlowId flow, List<DeviceId> path);

    /**
     * Keeps a subflow on the given path or, if that is empty, on its present one. No policy moves or closes it. While
     * the path is down or drained it takes another, and then goes back. A second pin replaces the first.
     */
    PinInfo pin(String connection, int srcPort, List<DeviceId> path);

    /** The same for any steered flow. The path runs from the end that is named first. */
    PinInfo pin(FlowId flow, List<DeviceId> path);

    void unpin(String connection, int srcPort);

    /** Removes the pin of any flow, even one whose connection is not known, as after a restart. */
    void unpin(FlowId flow);

    /** The oldest first. */
    @Question
    List<PinInfo> pins();

    /**
     * Moves all traffic off a link or a switch without loss, and keeps new traffic off it. What has no other way
     * stays. Draining it again changes nothing.
     *
     * @param target a switch, by its id or name; or a link, as {@code SWITCH/PORT}, {@code SWITCH/PORT-SWITCH/PORT}
     *     or, if only one joins them, {@code SWITCH-SWITCH}
     */
    DrainInfo drain(String target);

    /**
     * Ends a drain, which is named as for {@link #drain}. Its {@link DrainInfo#id} works even while it is down. A link
     * is refused while a switch at its end is drained, since it would stay out of use.
     */
    void restore(String target);

    /** The oldest first. */
    @Question
    List<DrainInfo> drains();

    /** The traffic classes in force, in the order in which they are tried. The next four return the same. */
    @Question
    default List<ClassInfo> classes() {
        return List.of();
    }

    /**
     * Replaces all the stored classes, for running flows too. A refusal's field is the place at fault, such as
     * {@code classes[1].ports}.
     *
     * @param json as {@code docs/interfaces.md} describes it; the stream is left open
     */
    default List<ClassInfo> loadClasses(InputStream json) {
        throw new UnsupportedOperationException("this service takes no classes");
    }

    /** Stores one class: before the named one, or else in the place of its namesake, or else after the stored ones. */
    default List<ClassInfo> putClass(TrafficClass trafficClass, Optional<String> before) {
        throw new UnsupportedOperationException("this service takes no classes");
    }

    default List<ClassInfo> removeClass(String name) {
        throw new ScmptcpException.NotFound("name", "there are no classes");
    }

    /** Removes the stored classes. The configured ones stay. */
    default List<ClassInfo> clearClasses() {
        return List.of();
    }

    /**
     * Predicts what drains, failures or another policy would do to the present traffic, and changes nothing. In a large
     * network it takes seconds. One call is worked on at a time, and one that cannot get its turn fails.
     */
    @Question
    default Prediction whatIf(Supposition supposition) {
        throw new UnsupportedOperationException("this service makes no predictions");
    }

    /**
     * Writes the network and its present traffic as a scenario for the simulator, and leaves the stream open. It is
     * refused while no connection carries data.
     */
    @Question
    default void exportScenario(OutputStream json) throws IOException {
        throw new UnsupportedOperationException("this service exports no scenario");
    }

    /** The contact plan in force. This and the methods below have defaults for implementations that know no plans. */
    @Question
    default Optional<PlanInfo> plan() {
        return Optional.empty();
    }

    /**
     * Puts a contact plan in force in place of any other, and stores it. A large one takes seconds. A refusal's field
     * is the entry at fault, such as {@code contacts[3].from}, or {@code plan}.
     *
     * @param json as {@code docs/interfaces.md} describes it; the stream is left open
     */
    default PlanInfo loadPlan(InputStream json) {
        throw new UnsupportedOperationException("this service takes no contact plan");
    }

    /** Removes the loaded plan, if there is one, so that a configured one applies. That one cannot be removed here. */
    default void clearPlan() {
    }

    /** Writes the plan in force as JSON that {@link #loadPlan} takes, and leaves the stream open. */
    @Question
    default void exportPlan(OutputStream json) throws IOException {
        throw new ScmptcpException.NotFound("plan", "there is no contact plan");
    }

    /** The next handovers of the plan, soonest first: from 1 to {@value HandoverInfo#MAX_LISTED} of them. */
    @Question
    default List<HandoverInfo> handovers(int limit) {
        return List.of();
    }
}
