package org.scmptcp.engine.flow;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import com.google.common.math.IntMath;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

/** Groups flows into connections, and keeps their records. */
public final class Connections {
    /** A record may be a moment older than the last command, and a host obeys no counter twice. */
    private static final int COMMANDS_UNRECORDED = 64;
    /** Each costs a join two HMACs, and a host that picks its keys can give many connections one token. */
    private static final int MAX_CANDIDATES = 8;
    /** A refused subflow that still carries data after this long was kept by its host. */
    private static final long REFUSAL_MS = 10_000;
    private static final long SWEEP_MS = 100;

    private final Environment env;
    private final Network network;
    private final FlowTable flows;
    private final FlowHistories histories;
    private final String node;
    private final ConnectionStore store;
    private final ConnectionTotals totals = new ConnectionTotals();
    private final ResetSubflows reset = new ResetSubflows();
    /** The idle subflows, oldest first. The limits on connections and their subflows bound them. */
    private final BoundedTable<Ends, Map.Entry<String, Ends>> idle;

    public Connections(Environment env, Network network, FlowTable flows, FlowHistories histories, String node,
            ConnectionStore store) {
        this.env = env;
        this.network = network;
        this.flows = flows;
        this.histories = histories;
        this.node = node;
        this.store = store;
        idle = env.table(Integer.MAX_VALUE);
        env.every(SWEEP_MS, this::expire);
    }

    /** The connection that a SYN offers, if it has MP_CAPABLE. Nothing is stored. */
    public Optional<Membership> draft(Segment syn, long seenAtMs) {
        Ends ends = Ends.of(syn);
        Options options = syn.options();
        return options.capable().map(version -> new Membership(Connection.builder().owner(node).version(version)
                .id(Hashing.sha256().hashUnencodedChars(ends + " " + syn.seq() + " " + seenAtMs)
                        .toString().substring(0, 16))
                .maxSubflows(options.pathInfo().map(PathInfo::maxSubflows)).build(), ends, false));
    }

    /** The same with its keys, and with room made for it. The third ACK has both, whatever was missed before. */
    public Optional<Membership> start(Segment syn, long seenAtMs, Optional<Options> answer, Segment ack) {
        return draft(syn, seenAtMs).filter(draft -> makeRoom()).map(draft -> new Membership(draft.connection.toBuilder()
                .version(ack.options().capable().or(() -> answer.flatMap(Options::capable))
                        .orElse(draft.connection.version()))
                .clientKey(ack.options().senderKey().or(syn.options()::senderKey))
                .serverKey(ack.options().receiverKey().or(() -> answer.flatMap(Options::senderKey))).build(),
                draft.ends, false));
    }

    /** A client's first data repeats the keys, which helps if the third ACK's copy was lost. */
    public void learnClientKey(Flow flow, Options options) {
        of(flow).filter(connection -> connection.clientKey().isEmpty() && options.receiverKey().isPresent()
                && options.receiverKey().equals(connection.serverKey()))
                .ifPresent(connection -> write(connection.toBuilder().clientKey(options.senderKey()).build()));
    }

    /** The connections that a join's token names, those whose hosts look most alike first. */
    public List<Membership> joinedBy(Segment syn) {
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
    public Optional<Membership> holding(Segment segment, Port inPort) {
        Optional<Port> outPort = network.destination(segment.frame());
        return Lists.reverse(store.withTuple(segment.tuple())).stream()
                .flatMap(connection -> connection.subflows().stream()
                        .filter(found -> found.ends().directionOf(segment, inPort, outPort, found.route()).isPresent())
                        .map(subflow -> new Membership(connection, subflow.ends(), subflow.openedByServer())))
                .findFirst();
    }

    /** Gives a place in the connection as it is now, dropping a subflow that is not live if need be. */
    public Optional<Membership> makeRoomIn(Membership member) {
        Connection connection = get(member.connection.id()).orElseGet(() -> member.connection.without(member.ends));
        if (connection.subflows().size() >= Connection.MAX_SUBFLOWS) {
            Optional<Subflow> spent = connection.subflows().stream().filter(subflow -> !subflow.isLive()).findFirst();
            if (spent.isEmpty()) {
                env.count(Counter.SUBFLOW_LIMIT);
                return Optional.empty();
            }
            forget(connection.id(), spent.get().ends());
        }
        return Optional.of(new Membership(get(connection.id()).orElse(connection), member.ends, member.openedByServer));
    }

    private boolean makeRoom() {
        while (totals.owned() >= env.setting(Settings.MAX_CONNECTIONS)) {
            Optional<Map.Entry<String, Ends>> oldest = idle.removeOldest();
            if (oldest.isEmpty()) {
                env.count(Counter.CONNECTION_LIMIT);
                return false;
            }
            forget(oldest.get().getKey(), oldest.get().getValue());
        }
        return true;
    }

    /** Records a new subflow. Unless that is idle, its flow has been routed. */
    public void add(Membership member, Flow flow, boolean needsRelay, Subflow subflow) {
        Connection connection = member.connection.toBuilder()
                .dscp(member.connection.firstTuple().isEmpty() ? flow.dscp : member.connection.dscp())
                .needsRelay(needsRelay || member.connection.needsRelay()).build();
        // A host reuses the path id of a subflow that has closed, and commands for the old one must not hit the new.
        for (Subflow old : connection.subflows()) {
            if (old.pathId().isPresent() && old.pathId().equals(subflow.pathId())
                    && old.openedByServer() == member.openedByServer) {
                connection = connection.with(old.withoutPathId());
            }
        }
        if (subflow.state() == SubflowInfo.State.IDLE) {
            write(connection.with(subflow));
            shelve(connection.id(), subflow.ends());
        } else {
            enter(connection, flow, subflow, true);
        }
    }

    /** Records again, as idle, a subflow that was taken to have ended. Another may have its path id by now. */
    public Optional<Membership> putBack(Membership ended) {
        Connection connection = get(ended.connection.id())
                .orElseGet(() -> ended.connection.toBuilder().subflows(List.of()).build());
        if (connection.subflows().size() >= Connection.MAX_SUBFLOWS || connection.subflows().isEmpty() && !makeRoom()) {
            return Optional.empty();
        }
        Subflow subflow = ended.subflow().with(SubflowInfo.State.IDLE);
        boolean renamed = connection.subflows().stream().anyMatch(
                other -> other.pathId().equals(subflow.pathId()) && other.openedByServer() == ended.openedByServer);
        write(connection.with(renamed ? subflow.withoutPathId() : subflow));
        shelve(connection.id(), ended.ends);
        return get(connection.id()).map(now -> new Membership(now, ended.ends, ended.openedByServer));
    }

    /** Records that an idle subflow has a routed flow again. */
    public void resume(Membership member, Flow flow) {
        enter(member.connection, flow, member.subflow().with(SubflowInfo.State.ACTIVE).with(flow.route()), false);
    }

    private void enter(Connection connection, Flow flow, Subflow subflow, boolean byHandshake) {
        flow.connectionId = connection.id();
        totals.entered(flow);
        idle.remove(flow.ends);
        reset.remove(flow.ends);
        histories.opened(connection, flow, byHandshake);
        write(connection.with(subflow));
    }

    /**
     * Takes an earlier engine's record, if it is of use and there is room. Its subflows are idle, and each stays until
     * it is resumed or {@linkplain #shelve shelved}.
     */
    public Optional<Connection> restore(Connection record) {
        if (record.serverKey().isEmpty() || record.subflows().isEmpty() || !makeRoom()) {
            store.remove(record.id());
            return Optional.empty();
        }
        write(record.toBuilder().commands(IntMath.saturatedAdd(record.commands(), COMMANDS_UNRECORDED))
                .subflows(Lists.transform(record.subflows(), subflow -> subflow.with(SubflowInfo.State.IDLE))).build());
        return get(record.id());
    }

    /** Starts the retention time of a subflow, if it is idle. */
    public void shelve(String id, Ends ends) {
        get(id).flatMap(connection -> connection.subflow(ends)).filter(found -> found.state() == SubflowInfo.State.IDLE)
                .ifPresent(found -> idle.put(ends, Map.entry(id, ends)));
    }

    public Optional<Connection> get(String id) {
        return store.get(id);
    }

    public List<Connection> withTuple(Tuple tuple) {
        return store.withTuple(tuple);
    }

    public List<Connection> withToken(int token) {
        return store.withToken(token);
    }

    public Collection<Connection> all() {
        return store.all();
    }

    public ConnectionTotals totals() {
        return totals;
    }

    /** Uses up the connection's next command counter. */
    public int nextCommand(String id) {
        Connection connection = store.get(id).orElseThrow();
        write(connection.toBuilder().commands(connection.commands() + 1).build());
        return connection.commands() + 1;
    }

    public Optional<Membership> membership(Flow flow) {
        return subflowOf(flow).map(found -> new Membership(of(flow).orElseThrow(), flow.ends, found.openedByServer()));
    }

    public void rerouted(Flow flow) {
        subflowOf(flow).ifPresent(subflow -> put(flow, subflow.with(flow.route())));
    }

    /** Gives a connection the DSCP that one of its subflows has shown since its handshake. */
    void marked(Connection connection, int dscp) {
        write(connection.toBuilder().dscp(dscp).build());
    }

    /** Notes that a host was told to close a subflow, which may since have lost its rules or its path id. */
    public void closed(String id, Subflow told) {
        get(id).ifPresent(connection -> connection.subflow(told.ends())
                .filter(now -> now.pathId().isEmpty() || now.pathId().equals(told.pathId())).ifPresent(now -> {
                    flows.get(told.ends()).ifPresent(flow -> flow.refusedAtMs = env.nowMs());
                    write(connection.with(now.with(SubflowInfo.State.CLOSED)));
                }));
    }

    /** Notes that a connection's last subflow was reset, if that stays on record. */
    public void reset(String id, Ends ends) {
        get(id).filter(found -> found.subflow(ends).isPresent()).ifPresent(found -> reset.add(found, ends));
    }

    public boolean wasReset(Ends subflow) {
        return reset.contains(subflow);
    }

    /** Tells whether all that is on record of a connection is a subflow that was reset. */
    public boolean hasEnded(String id) {
        return reset.hasEnded(id);
    }

    public int endedCount() {
        return reset.endedCount();
    }

    public Optional<Connection> of(Flow flow) {
        return Optional.ofNullable(flow.connectionId).flatMap(store::get);
    }

    public Optional<Subflow> subflowOf(Flow flow) {
        return of(flow).flatMap(connection -> connection.subflow(flow.ends));
    }

    /** Notes that a flow carries data, although its host may have been told to close it. */
    void carriedData(Flow flow) {
        if (env.nowMs() - flow.refusedAtMs > REFUSAL_MS) {
            subflowOf(flow).filter(Subflow::isDismissed)
                    .ifPresent(subflow -> put(flow, subflow.with(SubflowInfo.State.ACTIVE)));
        }
    }

    /** Keeps the record of a flow that has lost its rules, unless it is not worth keeping. */
    public void retain(Flow flow) {
        boolean keyed = of(flow).flatMap(Connection::serverKey).isPresent();
        // No host closes its last subflow, whatever it was told.
        subflowOf(flow).filter(subflow -> keyed && (subflow.isLive() || of(flow).orElseThrow().subflows().size() == 1))
                .ifPresentOrElse(subflow -> {
                    totals.left(flow);
                    histories.ended(of(flow).orElseThrow(), flow, true);
                    put(flow, subflow.with(SubflowInfo.State.IDLE));
                    shelve(flow.connectionId, flow.ends);
                }, () -> forget(flow));
    }

    /** Takes a flow out of its connection. From then on it is plain TCP. */
    public void forget(Flow flow) {
        if (flow.connectionId != null) {
            totals.left(flow);
            of(flow).ifPresent(connection -> histories.ended(connection, flow, false));
            forget(flow.connectionId, flow.ends);
            flow.connectionId = null;
        }
    }

    private void expire() {
        idle.expire(env.setting(Settings.RETENTION_S) * 1000L)
                .forEach(entry -> forget(entry.getKey(), entry.getValue()));
    }

    public void forget(String id, Ends ends) {
        idle.remove(ends);
        reset.remove(ends);
        histories.forget(ends);
        Optional<Connection> rest =
                store.get(id).filter(found -> found.subflow(ends).isPresent()).map(found -> found.without(ends));
        if (rest.isPresent() && !rest.get().subflows().isEmpty()) {
            write(rest.get());
        } else if (rest.isPresent()) {
            store.remove(id);
            totals.disown(id);
            reset.forget(id);
        }
    }

    private void put(Flow flow, Subflow subflow) {
        write(of(flow).orElseThrow().with(subflow));
    }

    private void write(Connection connection) {
        totals.own(connection.id());
        reset.follow(connection);
        store.put(connection.toBuilder().owner(node).revision(connection.revision() + 1).build());
    }
}
