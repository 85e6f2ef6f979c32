package org.scmptcp.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import com.google.common.hash.Hashing;
import com.google.common.io.ByteStreams;
import com.google.common.reflect.TypeToken;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.api.ScmptcpException;

/**
 * One method that another node may call: how its arguments, its result and its exceptions are written. If the last
 * parameter is an input stream, its content follows the arguments. An output stream's content is the answer.
 */
final class Procedure {
    /** One more than a plan may have, so that the leader refuses a longer one in its own words. */
    private static final long MAX_INPUT_BYTES = PlanInfo.MAX_BYTES + 1L;
    private static final ValueCodec TEXT = ValueCodec.of(TypeToken.of(String.class));
    private static final ValueCodec FAILURE =
            ValueCodec.row(List.of(ValueCodec.of(TypeToken.of(Failure.class)), TEXT, TEXT));

    private enum Failure { BAD_INPUT, NOT_FOUND, CONFLICT, ARGUMENT, STATE, INTERNAL }

    final Method method;
    /** Differs between builds in which the method's name or the layout of any of its values does. */
    final long fingerprint;

    private final ValueCodec arguments;
    private final ValueCodec result;
    private final boolean readsStream;
    private final boolean writesStream;

    Procedure(Method method) {
        this.method = method;
        List<Class<?>> types = List.of(method.getParameterTypes());
        readsStream = types.contains(InputStream.class);
        writesStream = types.contains(OutputStream.class);
        arguments = ValueCodec.row(Stream.of(method.getGenericParameterTypes())
                .limit(types.size() - (readsStream || writesStream ? 1 : 0))
                .map(type -> ValueCodec.of(TypeToken.of(type))).collect(toList()));
        result = ValueCodec.of(TypeToken.of(method.getGenericReturnType()));
        fingerprint = Hashing.sha256()
                .hashString(method.getName() + arguments.shape + result.shape + FAILURE.shape, UTF_8).asLong();
    }

    void writeCall(DataOutputStream out, Object[] values) throws IOException {
        arguments.write(out, Arrays.asList(values));
        if (readsStream) {
            ByteStreams.limit((InputStream) values[values.length - 1], MAX_INPUT_BYTES).transferTo(out);
        }
    }

    /** Reads a call, makes it, and writes its result. What the method throws comes as the exception's cause. */
    void answer(Object target, DataInputStream call, DataOutputStream out)
            throws IOException, ReflectiveOperationException {
        List<Object> values = new ArrayList<>((List<?>) arguments.read(call));
        out.writeBoolean(true);
        if (readsStream || writesStream) {
            values.add(readsStream ? call : out);
        }
        Object value = method.invoke(target, values.toArray());
        if (!writesStream) {
            result.write(out, value);
        }
    }

    /** Returns the result, or throws what the method threw. */
    Object readAnswer(DataInputStream in, Object[] values) throws IOException {
        if (!in.readBoolean()) {
            throw failure((List<?>) FAILURE.read(in));
        }
        if (writesStream) {
            in.transferTo((OutputStream) values[values.length - 1]);
            return null;
        }
        return result.read(in);
    }

    /** Tells whether an exception is a fault, as opposed to a refusal that the caller is told the cause of. */
    static boolean isFault(Throwable thrown) {
        return kind(unwrap(thrown)) == Failure.INTERNAL;
    }

    static void writeFailure(DataOutputStream out, Throwable thrown) throws IOException {
        Throwable cause = unwrap(thrown);
        out.writeBoolean(false);
        FAILURE.write(out, Arrays.asList(kind(cause),
                cause instanceof ScmptcpException ? ((ScmptcpException) cause).field() : null,
                isFault(cause) ? cause.getClass().getName() : cause.getMessage()));
    }

    private static Throwable unwrap(Throwable thrown) {
        return thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
    }

    private static Failure kind(Throwable cause) {
        if (cause instanceof ScmptcpException) {
            return Failure.valueOf(((ScmptcpException) cause).kind().name());
        } else if (cause instanceof IllegalArgumentException) {
            return Failure.ARGUMENT;
        }
        return cause instanceof IllegalStateException || cause instanceof IOException
                ? Failure.STATE : Failure.INTERNAL;
    }

    private static RuntimeException failure(List<?> row) {
        String field = (String) row.get(1);
        String message = (String) row.get(2);
        switch ((Failure) row.get(0)) {
            case BAD_INPUT:
                return new ScmptcpException.BadInput(field, message);
            case NOT_FOUND:
                return new ScmptcpException.NotFound(field, message);
            case CONFLICT:
                return new ScmptcpException.Conflict(field, message);
            case ARGUMENT:
                return new IllegalArgumentException(message);
            case STATE:
                return new IllegalStateException(message);
            default:
                return new RuntimeException("the node that was asked failed with " + message + "; see its log");
        }
    }
}
