package org.scmptcp.app.service;

import com.google.common.reflect.AbstractInvocationHandler;
import com.google.common.reflect.Reflection;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.onosproject.cluster.NodeId;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.app.cluster.PeerSync;
import org.scmptcp.app.cluster.Rpc;
import org.scmptcp.app.runtime.Lifetime;

/** The service as every node offers it: each call goes to the {@link LeaderService}, here or on another node. */
public final class ServiceProxy extends AbstractInvocationHandler {
    /** For the longest call, which loads a plan. A leader that falls silent is given up much sooner. */
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final long DELIVER_MS = 100;

    public final ScmptcpService service = Reflection.newProxy(ScmptcpService.class, this);
    public final Listeners listeners = new Listeners(service::events);

    private final Rpc<ScmptcpService> nodes;
    private final PeerSync peers;
    private final Supplier<ScmptcpService> localLeader;

    /** @param localLeader throws {@link IllegalStateException} unless this node leads */
    public ServiceProxy(Rpc<ScmptcpService> nodes, PeerSync peers, Supplier<ScmptcpService> localLeader) {
        this.nodes = nodes;
        this.peers = peers;
        this.localLeader = localLeader;
    }

    public void start(Lifetime lifetime) {
        lifetime.worker("listeners", 1).every(DELIVER_MS, listeners::deliver);
        nodes.serve(lifetime, localLeader);
    }

    @Override
    protected Object handleInvocation(Object proxy, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(method.getDeclaringClass() == ScmptcpService.class ? leader() : listeners, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private ScmptcpService leader() {
        Optional<NodeId> other = peers.leader();
        return other.map(node -> nodes.at(node, TIMEOUT, () -> other.equals(peers.leader()))).orElseGet(localLeader);
    }
}
