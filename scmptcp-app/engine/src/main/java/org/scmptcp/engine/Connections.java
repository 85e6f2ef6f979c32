package org.scmptcp.engine;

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
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.engine.wire.Segment;
import org.scmptcp.engine.wire.Tuple;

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

    /** The connection that a handshake offers, if it is MP_CAPABLE's. Nothing is stored. */
    Optional<Membership> draft(Opening opening) {
        Options options = opening.syn.options();
        return options.capable().map(version -> new Membership(Connection.builder().owner(node).version(version)
                .id(Hashing.sha256().hashUnencodedChars(opening.ends + " " + opening.syn.seq() + " " + opening.sinceMs)
                        .toString().substring(0, 16))
                .maxSubflows(options.pathInfo().map(PathInfo::maxSubflows)).build(), opening.ends, false));
    }

    /** The same with its keys, and with room made for it. The third ACK has both, whatever was missed before. */
    Optional<Membership> start(Opening opening, Segment ack) {
        Optional<Options> answer = opening.answerBefore(ack).map(Segment::options);
        return draft(opening).filter(draft -> makeRoom()).map(draft -> new Membership(draft.connection.toBuilder()
                .version(ack.options().capable().or(() -> answer.flatMap(Options::capable))
                        .orElse(draft.connection.version()))
                .clientKey(ack.options().senderKey().or(opening.syn.options()::senderKey))
                .serverKey(ack.options().receiverKey().or(() -> answer.flatMap(Options::senderKey))).build(),
                draft.ends, false));
    }

    /** A client's first data repeats the keys, which helps if the third ACK's copy was lost. */
    void learnClientKey(Flow flow, Options options) {
        of(flow).filter(connection -> connection.clientKey().isEmpty() && options.receiverKey().isPresent()
                && options.receiverKey().equals(connection.serverKey()))
                .ifPresent(connection -> write(connection.toBuilder().clientKey(options.senderKey()).build()));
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

    /** Gives a place in the connection as it is now, dropping a subflow that is not live if need be. */
    Optional<Membership> makeRoomIn(Membership member) {
        Connection connection = get(member.connection.id()).orElseGet(() -> member.connection.without(member.ends));
        if (connection.subflows().size() >= Connection.MAX_SUBFLOWS) {
            Optional<Subflow> spent = connection.subflows().stream().filter(subflow -> !subflow.isLive()).findFirst();
            if (spent.isEmpty()) {
                context.count(Counter.SUBFLOW_LIMIT);
                return Optional.empty();
            }
            forget(connection.id(), spent.get().ends());
        }
        return Optional.of(new Membership(get(connection.id()).orElse(connection), member.ends, member.openedByServer));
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

    /** Records a new subflow. Unless that is idle, its flow has been routed. */
    void add(Membership member, Flow flow, boolean needsRelay, Subflow subflow) {
        Connection connection = member.connection.toBuilder()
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
    Optional<Membership> putBack(Membership ended) {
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
    void resume(Membership member, Flow flow) {
        enter(member.connection, flow, member.subflow().with(SubflowInfo.State.ACTIVE).with(flow.route), false);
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
        write(record.toBuilder().commands(IntMath.saturatedAdd(record.commands(), COMMANDS_UNRECORDED))
                .subflows(Lists.transform(record.subflows(), subflow -> subflow.with(SubflowInfo.State.IDLE))).build());
        return get(record.id());
    }

    /** Starts the retention time of a subflow, if it is idle. */
    void shelve(String id, Ends ends) {
        get(id).flatMap(connection -> connection.subflow(ends)).filter(found -> found.state() == SubflowInfo.State.IDLE)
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

    /** Notes that a host has closed a subflow as it was told. It may have lost its rules since. */
    void refused(String id, Ends ends) {
        get(id).ifPresent(connection -> connection.subflow(ends)
                .ifPresent(subflow -> write(connection.with(subflow.with(SubflowInfo.State.REFUSED)))));
    }

    Optional<Connection> of(Flow flow) {
        return Optional.ofNullable(flow.connectionId).flatMap(store::get);
    }

    Optional<Subflow> subflowOf(Flow flow) {
        return of(flow).flatMap(connection -> connection.subflow(flow.ends));
    }

    /** Moves the flow's subflow to a new state, if it is in the given one. */
    void advance(Flow flow, SubflowInfo.State from, SubflowInfo.State to) {
        subflowOf(flow).filter(subflow -> subflow.state() == from).ifPresent(subflow -> put(flow, subflow.with(to)));
    }

    /** Keeps the record of a flow that has lost its rules, unless it is not worth keeping. */
    void retain(Flow flow) {
        boolean keyed = of(flow).flatMap(Connection::serverKey).isPresent();
        subflowOf(flow).filter(subflow -> keyed && subflow.isLive()).ifPresentOrElse(subflow -> {
            tally.left(flow);
            biographer.ended(of(flow).orElseThrow(), flow, true);
            put(flow, subflow.with(SubflowInfo.State.IDLE));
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

    void forget(String id, Ends ends) {
        idle.remove(ends);
        biographer.forget(ends);
        Optional<Connection> rest =
                store.get(id).filter(found -> found.subflow(ends).isPresent()).map(found -> found.without(ends));
        if (rest.isPresent() && !rest.get().subflows().isEmpty()) {
            write(rest.get());
        } else if (rest.isPresent()) {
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
