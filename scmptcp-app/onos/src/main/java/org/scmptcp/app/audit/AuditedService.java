package org.scmptcp.app.audit;

import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import com.google.common.reflect.AbstractInvocationHandler;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scmptcp.api.AuditEntry;
import org.scmptcp.api.Caller;
import org.scmptcp.api.Question;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;

/** The service for one caller. Whatever is not marked as a {@link Question} takes an admin, and is recorded. */
final class AuditedService extends AbstractInvocationHandler {
    private final ScmptcpService service;
    private final Caller caller;
    private final Auditor auditor;

    AuditedService(ScmptcpService service, Caller caller, Auditor auditor) {
        this.service = service;
        this.caller = caller;
        this.auditor = auditor;
    }

    /** The inherited methods add and remove listeners. */
    static boolean isAction(Method method) {
        return method.getDeclaringClass() == ScmptcpService.class && !method.isAnnotationPresent(Question.class);
    }

    @Override
    protected Object handleInvocation(Object proxy, Method method, Object[] given) throws Throwable {
        if (!isAction(method)) {
            return pass(method, given);
        }
        Object[] arguments = Stream.of(given).map(each -> each instanceof InputStream
                ? new HashingInputStream(Hashing.sha256(), (InputStream) each) : each).toArray();
        Object result;
        try {
            ScmptcpException.Kind.FORBIDDEN.unless(
                    caller.mayAct(), "user", "only a user with the role %s may change anything", Caller.ADMIN);
            result = pass(method, arguments);
        } catch (ScmptcpException e) {
            record(AuditEntry.Kind.REFUSAL, method, given, Optional.of(e.getMessage()));
            throw e;
        } catch (Exception e) {
            record(AuditEntry.Kind.ACTION, method, given, Optional.of(Objects.toString(e.getMessage(), e.toString())));
            throw e;
        }
        record(AuditEntry.Kind.ACTION, method, arguments, Optional.empty());
        return result;
    }

    private Object pass(Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(service, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private void record(AuditEntry.Kind kind, Method method, Object[] arguments, Optional<String> failure) {
        String detail = IntStream.range(0, arguments.length)
                .mapToObj(at -> describe(method.getParameters()[at].getName(), arguments[at]))
                .flatMap(words -> words).collect(joining(", "));
        auditor.order(kind, caller, method.getName(), detail, failure);
    }

    /** A document is named by its digest, which tells an operator which file it was, if it has been read whole. */
    private static Stream<String> describe(String name, Object value) {
        if (value instanceof HashingInputStream) {
            return Stream.of("sha256=" + ((HashingInputStream) value).hash());
        } else if (value instanceof InputStream || List.of().equals(value)) {
            return Stream.empty();
        } else if (value instanceof Optional) {
            return ((Optional<?>) value).stream().flatMap(present -> describe(name, present));
        } else if (value instanceof Map) {
            return ((Map<?, ?>) value).entrySet().stream()
                    .map(each -> each.getKey() + "=" + Objects.toString(each.getValue(), "(default)"));
        }
        return Stream.of(name + "=" + value);
    }
}
