package org.scmptcp.engine;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Command;
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/** Groups flows into connections, and keeps their records. */
final class Connections {
    /** A record may be a moment older than the last command, and a host obeys no counter twice. */
    private static final int COMMANDS_UNRECORDED = 64;
    /** Each costs a join two HMACs, and a host that picks its keys can give many connections one token. */
    private static final int MAX_CANDIDATES = 8;

    private final Context context;
    private final String node;
    private final ConnectionStore store;
    private final Tally tally = new Tally();
    /** The idle subflows, oldest first. The limits on connections and their subflows bound them. */
    private final Recent<Ends, Map.Entry<String, Ends>> idle = new Recent<>(Integer.MAX_VALUE);

    private final Biographer biographer;

    Connections(Context context, String node, ConnectionStore store) {
        this.context = context;
        this.node = node;
        this.store = store;
        biographer = new Biographer(context);
    }

    /** The connection that a segment starts, if it is MP_CAPABLE's. Nothing is stored yet. */
    Optional<Membership> startedBy(Segment segment, Ends ends) {
        Optional<Version> version = segment.options().capable();
        // A SYN/ACK that comes back by another gateway is a flow of its own, but not a second connection.
        boolean starts = segment.isSyn() || segment.isSynAck() && store.withTuple(segment.tuple()).isEmpty();
        if (version.isEmpty() || !starts || !makeRoom()) {
            return Optional.empty();
        }
        String id = Hashing.sha256().hashUnencodedChars(ends + " " + segment.seq() + " " + context.nowMs()).toString();
        return Optional.of(new Membership(
                Connection.builder().id(id.substring(0, 16)).owner(node).version(version.get())
                        .maxSubflows(segment.options().pathInfo().map(PathInfo::maxSubflows)).build(), ends, false));
    }

    /** The connections that a join's token names, those whose hosts look most alike first. */
    List<Membership> joinedBy(Segment syn) {
        Optional<Integer> token = syn.options().joinToken();
        return Lists.reverse(store.withToken(token.orElseThrow())).stream()
                .map(connection -> new Membership(connection, Ends.of(syn), !connection.serverToken().equals(token)))
                .sorted(Comparator.comparingInt(Connections::likeness).reversed()).limit(MAX_CANDIDATES)
                .collect(Collectors.toList());
    }

    private static int likeness(Membership join) {
        return join.connection.subflows().stream().mapToInt(subflow -> {
            Ends ends = subflow.ends()
                    .toward(subflow.openedByServer() == join.openedByServer ? Direction.FORWARD : Direction.REVERSE);
            return (ends.tuple().dst().equals(join.ends.tuple().dst()) ? 1 : 0)
                    + (ends.tuple().src().equals(join.ends.tuple().src()) ? 1 : 0)
                    + (ends.srcMac() == join.ends.srcMac() ? 1 : 0) + (ends.dstMac() == join.ends.dstMac() ? 1 : 0);
        }).max().orElse(0);
    }

    /** The connection that has the segment's flow on record. */
    Optional<Membership> holding(Segment segment, Port inPort) {
        Optional<Port> outPort = context.destination(segment.frame());
        return Lists.reverse(store.withTuple(segment.tuple())).stream()
                .flatMap(connection -> connection.subflows().stream()
                        .filter(found -> found.ends().directionOf(segment, inPort, outPort, found.route()).isPresent())
                        .map(subflow -> new Membership(connection, subflow.ends(), subflow.openedByServer())))
                .findFirst();
    }

    /** A SYN on the ports of a retained subflow proves that subflow closed. */
    void forgetEarlierUse(Segment syn, Port inPort) {
        holding(syn, inPort).ifPresent(old -> {
            context.count(Counter.PORT_REUSED);
            forget(old.connection.id(), old.ends);
        });
    }

    /** Tells whether the connection can take the subflow, dropping one that is not live if need be. */
    boolean makeRoomIn(Membership member) {
        Connection connection = member.connection;
        if (connection.subflows().size() < Connection.MAX_SUBFLOWS || connection.subflow(member.ends).isPresent()) {
            return true;
        }
        Optional<Subflow> spent = connection.subflows().stream().filter(subflow -> !subflow.isLive()).findFirst();
        spent.ifPresentOrElse(old -> forget(connection.id(), old.ends()), () -> context.count(Counter.SUBFLOW_LIMIT));
        return spent.isPresent();
    }

    private boolean makeRoom() {
        while (tally.owned() >= context.setting(Settings.MAX_CONNECTIONS)) {
            Optional<Map.Entry<String, Ends>> oldest = idle.removeOldest();
            if (oldest.isEmpty()) {
                context.count(Counter.CONNECTION_LIMIT);
                return false;
            }
            forget(oldest.get().getKey(), oldest.get().getValue());
        }
        return true;
    }

    /** Records a routed flow as a subflow. */
    void add(Membership member, Flow flow, Segment first) {
        Connection connection = store.get(member.connection.id()).orElse(member.connection.without(flow.ends));
        Subflow.State state = flow.control != null && !flow.control.opens() ? Subflow.State.REFUSED
                : first.isSyn() || first.isSynAck() ? Subflow.State.OPENING : Subflow.State.ACTIVE;
        Optional<Integer> pathId = first.isSyn()
                ? first.options().pathInfo().map(PathInfo::pathId)
                : connection.subflow(flow.ends).flatMap(Subflow::pathId);
        // A host reuses the path id of a subflow that has closed, and commands for the old one must not hit the new.
        for (Subflow old : connection.subflows()) {
            if (pathId.isPresent() && old.pathId().equals(pathId) && old.openedByServer() == member.openedByServer) {
                connection = connection.with(old.withoutPathId());
            }
        }
        enter(connection, flow, Subflow.of(flow.ends, member.openedByServer, pathId, state, flow.route),
                first.isSyn() || first.isSynAck());
    }

    /** Records that an idle subflow has a routed flow again. */
    void resume(Membership member, Flow flow) {
        Subflow subflow = member.connection.subflow(flow.ends).orElseThrow();
        enter(member.connection, flow, subflow.with(Subflow.State.ACTIVE).with(flow.route), false);
    }

    private void enter(Connection connection, Flow flow, Subflow subflow, boolean byHandshake) {
        flow.connectionId = connection.id();
        tally.entered(flow);
        idle.remove(flow.ends);
        biographer.opened(connection, flow, byHandshake);
        write(connection.with(subflow));
    }

    /**
     * Takes an earlier engine's record, if it is of use and there is room. Its subflows are idle, and each stays until
     * it is resumed or {@linkplain #shelve shelved}.
     */
    Optional<Connection> restore(Connection record) {
        if (record.serverKey().isEmpty() || record.subflows().isEmpty() || !makeRoom()) {
            store.remove(record.id());
            return Optional.empty();
        }
        write(record.toBuilder().commands(Math.min(Command.MAX_COUNTER, record.commands() + COMMANDS_UNRECORDED))
                .subflows(Lists.transform(record.subflows(), subflow -> subflow.with(Subflow.State.IDLE))).build());
        return get(record.id());
    }

    /** Starts the retention time of a subflow, if it is idle. */
    void shelve(String id, Ends ends) {
        get(id).flatMap(connection -> connection.subflow(ends)).filter(found -> found.state() == Subflow.State.IDLE)
                .ifPresent(found -> idle.put(context.nowMs(), ends, Map.entry(id, ends)));
    }

    Optional<Connection> get(String id) {
        return store.get(id);
    }

    List<Connection> withTuple(Tuple tuple) {
        return store.withTuple(tuple);
    }

    List<Connection> withToken(int token) {
        return store.withToken(token);
    }

    Collection<Connection> all() {
        return store.all();
    }

    Tally tally() {
        return tally;
    }

    Biographer biographer() {
        return biographer;
    }

    /** Uses up the connection's next command counter. */
    int nextCommand(String id) {
        Connection connection = store.get(id).orElseThrow();
        write(connection.toBuilder().commands(connection.commands() + 1).build());
        return connection.commands() + 1;
    }

    Optional<Membership> membership(Flow flow) {
        return subflowOf(flow).map(found -> new Membership(of(flow).orElseThrow(), flow.ends, found.openedByServer()));
    }

    void rerouted(Flow flow) {
        subflowOf(flow).ifPresent(subflow -> put(flow, subflow.with(flow.route)));
    }

    /** Notes the level of a flow's rules, now that some are in. */
    void confirmed(Flow flow) {
        subflowOf(flow).filter(subflow -> subflow.level() != flow.pin.level)
                .ifPresent(subflow -> put(flow, subflow.atLevel(flow.pin.level)));
    }

    /** Notes that a host has closed a subflow as it was told. It may have lost its rules since. */
    void refused(String id, Ends ends) {
        get(id).ifPresent(connection -> connection.subflow(ends)
                .ifPresent(subflow -> write(connection.with(subflow.with(Subflow.State.REFUSED)))));
    }

    Optional<Connection> of(Flow flow) {
        return Optional.ofNullable(flow.connectionId).flatMap(store::get);
    }

    Optional<Subflow> subflowOf(Flow flow) {
        return of(flow).flatMap(connection -> connection.subflow(flow.ends));
    }

    void change(Flow flow, UnaryOperator<Connection.Builder> change) {
        of(flow).ifPresent(connection -> write(change.apply(connection.toBuilder()).build()));
    }

    /** Moves the flow's subflow to a new state, if it is in the given one. */
    void advance(Flow flow, Subflow.State from, Subflow.State to) {
        subflowOf(flow).filter(subflow -> subflow.state() == from).ifPresent(subflow -> put(flow, subflow.with(to)));
    }

    /** Keeps the record of a flow that has lost its rules, unless it is not worth keeping. */
    void retain(Flow flow) {
        boolean keyed = of(flow).flatMap(Connection::serverKey).isPresent();
        subflowOf(flow).filter(subflow -> keyed && subflow.isLive()).ifPresentOrElse(subflow -> {
            tally.left(flow);
            biographer.ended(of(flow).orElseThrow(), flow, true);
            put(flow, subflow.with(Subflow.State.IDLE));
            shelve(flow.connectionId, flow.ends);
        }, () -> forget(flow));
    }

    /** Takes a flow out of its connection. From then on it is plain TCP. */
    void forget(Flow flow) {
        if (flow.connectionId != null) {
            tally.left(flow);
            of(flow).ifPresent(connection -> biographer.ended(connection, flow, false));
            forget(flow.connectionId, flow.ends);
            flow.connectionId = null;
        }
    }

    void expire() {
        idle.expire(context.nowMs() - context.setting(Settings.RETENTION_S) * 1000L)
                .forEach(entry -> forget(entry.getKey(), entry.getValue()));
    }

    private void forget(String id, Ends ends) {
        idle.remove(ends);
        biographer.forget(ends);
        Optional<Connection> rest = store.get(id).map(connection -> connection.without(ends));
        if (rest.isPresent() && !rest.get().subflows().isEmpty()) {
            write(rest.get());
        } else {
            store.remove(id);
            tally.disown(id);
        }
    }

    private void put(Flow flow, Subflow subflow) {
        write(of(flow).orElseThrow().with(subflow));
    }

    private void write(Connection connection) {
        tally.own(connection.id());
        store.put(connection.toBuilder().owner(node).revision(connection.revision() + 1).build());
    }
}
