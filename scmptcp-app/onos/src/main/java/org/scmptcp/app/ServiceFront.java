package org.scmptcp.app;

import com.google.common.reflect.AbstractInvocationHandler;
import com.google.common.reflect.Reflection;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Optional;
import org.onosproject.cluster.NodeId;
import org.scmptcp.api.ScmptcpService;

/** The service as every node offers it: each call goes to the leader's {@link TermService}, here or elsewhere. */
final class ServiceFront extends AbstractInvocationHandler {
    /** For the longest call, which loads a plan. A leader that falls silent is given up much sooner. */
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final long DELIVER_MS = 100;

    final ScmptcpService service = Reflection.newProxy(ScmptcpService.class, this);
    final Listeners listeners = new Listeners(service::events);

    private final Member member;
    private final Remote<ScmptcpService> nodes;
    private final Chores thread;

    ServiceFront(Member member) {
        this.member = member;
        nodes = new Remote<>(ScmptcpService.class, true, member.onos.messages, member.faults);
        thread = new Chores("listeners", 1, member.faults);
    }

    void start() {
        nodes.serve(() -> member.term().service);
        thread.every(DELIVER_MS, listeners::deliver);
    }

    void stop() {
        nodes.stop();
        thread.stop();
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
        Optional<NodeId> other = member.liaison.leader();
        return other.isEmpty() ? member.term().service
                : nodes.at(other.get(), TIMEOUT, () -> other.equals(member.liaison.leader()));
    }
}
