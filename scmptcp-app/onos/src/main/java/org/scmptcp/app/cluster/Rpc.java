package org.scmptcp.app.cluster;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import com.google.common.io.ByteStreams;
import com.google.common.reflect.Reflection;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.onosproject.cluster.NodeId;
import org.onosproject.store.cluster.messaging.ClusterCommunicationService;
import org.onosproject.store.cluster.messaging.MessageSubject;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.app.json.ValueJson;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.app.runtime.Worker;

/**
 * Calls the methods that an interface declares on other nodes, and answers their calls.
 *
 * <p>A message is a byte for the format and then a body, which may be compressed. A call's body is the method's
 * signature and its arguments. An answer's is a failure or none, and the result. Each of those is {@link ValueJson}
 * after its length. If the last parameter is an input stream, its content follows the arguments, and an output stream's
 * content follows the result.
 *
 * <p>A call that does not get through throws {@link IllegalStateException}. ONOS neither encrypts nor authenticates
 * these messages by default.
 *
 * @param <T> the interface
 */
public final class Rpc<T> {
    static final int MAX_MESSAGE_BYTES = 32 << 20;
    static final int THREADS = 8;
    static final int MAX_WAITING = 256;

    /** Release 0.1.0 sends 1 and 2. */
    private static final int FORMAT = 3;
    /** As long as a stored plan may be. */
    private static final long MAX_BODY_BYTES = 512L << 20;
    /** One more than a plan may have, so that the leader refuses a longer one in its own words. */
    private static final long MAX_INPUT_BYTES = PlanInfo.MAX_BYTES + 1L;
    private static final long IDLE_S = 10;
    private static final long POLL_MS = 100;
    private static final String OTHER_VERSION = "the nodes run different versions of scMPTCP";

    @FunctionalInterface
    private interface Body {
        void writeTo(DataOutputStream out) throws IOException, ReflectiveOperationException;
    }

    private final Class<T> type;
    private final boolean compress;
    private final ClusterCommunicationService messages;
    private final FaultLog faults;
    private final MessageSubject subject;
    private final Map<String, Method> bySignature;
    private volatile boolean stopped;

    public Rpc(Class<T> type, boolean compress, ClusterCommunicationService messages, FaultLog faults) {
        this.type = type;
        this.compress = compress;
        this.messages = messages;
        this.faults = faults;
        subject = new MessageSubject("scmptcp-" + type.getSimpleName());
        bySignature = Stream.of(type.getDeclaredMethods()).filter(method -> !method.isSynthetic())
                .collect(toMap(Method::toString, identity()));
    }

    /** The supplier is asked at each call, and may refuse it. The lifetime also ends the waits for answers. */
    public void serve(Lifetime lifetime, Supplier<T> target) {
        Worker threads = lifetime.worker("answer", THREADS);
        threads.setKeepAliveTime(IDLE_S, TimeUnit.SECONDS);
        threads.allowCoreThreadTimeOut(true);
        lifetime.onStop(() -> {
            stopped = true;
            messages.removeSubscriber(subject);
        });
        messages.<byte[], byte[]>addSubscriber(subject, identity(), call -> threads.getQueue().size() < MAX_WAITING
                ? CompletableFuture.supplyAsync(() -> answer(target, call), threads)
                : CompletableFuture.completedFuture(
                        failure(new IllegalStateException("the node that was asked has too many calls waiting"))),
                identity());
    }

    /** A call waits until the time is over, or the node is no longer thought to be there. */
    public T at(NodeId node, Duration timeout, BooleanSupplier isThere) {
        return Reflection.newProxy(type, (proxy, method, given) -> {
            List<Object> values = given == null ? List.of() : Arrays.asList(given);
            byte[] call;
            try {
                call = message(out -> writeCall(out, method, values));
            } catch (IOException e) {
                throw new IllegalStateException("the call could not be passed to node " + node + ": " + e.getMessage());
            }
            byte[] answer = await(node, isThere, timeout,
                    messages.sendAndReceive(call, subject, identity(), identity(), node, timeout));
            try (DataInputStream in = body(answer)) {
                return readAnswer(in, method, values);
            } catch (IOException e) {
                if (Stream.of(method.getExceptionTypes()).anyMatch(IOException.class::equals)) {
                    throw e;
                }
                throw new IllegalStateException("the answer of node " + node + " is unreadable: " + e.getMessage(), e);
            }
        });
    }

    private static void writeCall(DataOutputStream out, Method method, List<Object> values) throws IOException {
        write(out, method.toString());
        for (Object value : values) {
            if (value instanceof InputStream) {
                ByteStreams.limit((InputStream) value, MAX_INPUT_BYTES).transferTo(out);
            } else if (!(value instanceof OutputStream)) {
                write(out, value);
            }
        }
    }

    private static Object readAnswer(DataInputStream in, Method method, List<Object> values) throws IOException {
        RemoteFailure failure = (RemoteFailure) read(in, RemoteFailure.class);
        if (failure != null) {
            throw failure.toException();
        }
        if (Iterables.getLast(values, null) instanceof OutputStream) {
            in.transferTo((OutputStream) Iterables.getLast(values));
        }
        return method.getReturnType() == void.class ? null : parse(in, method.getGenericReturnType());
    }

    private byte[] await(NodeId node, BooleanSupplier isThere, Duration timeout, CompletableFuture<byte[]> answer) {
        long untilMs = Time.nowMs() + timeout.toMillis();
        String cause;
        do {
            try {
                return Uninterruptibles.getUninterruptibly(answer, POLL_MS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                cause = "no answer came";
            } catch (ExecutionException e) {
                cause = Throwables.getRootCause(e).toString();
                break;
            }
        } while (!stopped && Time.nowMs() < untilMs && isThere.getAsBoolean());
        throw new IllegalStateException(
                "node " + node + " could not be asked (" + cause + "); an action may or may not have been taken");
    }

    private byte[] answer(Supplier<T> target, byte[] call) {
        try (DataInputStream in = body(call)) {
            Method method = Optional.ofNullable(bySignature.get(read(in, String.class)))
                    .orElseThrow(() -> new IOException(OTHER_VERSION));
            return message(out -> {
                List<Object> values = new ArrayList<>();
                for (Type each : method.getGenericParameterTypes()) {
                    values.add(each == InputStream.class ? in : each == OutputStream.class ? out : read(in, each));
                }
                write(out, null);
                Object result = method.invoke(target.get(), values.toArray());
                if (method.getReturnType() != void.class) {
                    // It comes last and needs no length, so one that is over the limit is never held whole.
                    ValueJson.MAPPER.writer().without(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                            .writeValue((OutputStream) out, result);
                }
            });
        } catch (InvocationTargetException e) {
            return failure(e.getCause());
        } catch (IOException | ReflectiveOperationException | RuntimeException e) {
            return failure(e);
        }
    }

    private byte[] failure(Throwable thrown) {
        RemoteFailure failure = RemoteFailure.of(thrown);
        if (failure.kind() == RemoteFailure.Kind.INTERNAL) {
            faults.report(thrown);
        }
        try {
            return message(out -> write(out, failure));
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void write(DataOutputStream out, Object value) throws IOException {
        byte[] json = ValueJson.MAPPER.writeValueAsBytes(value);
        out.writeInt(json.length);
        out.write(json);
    }

    private static Object read(DataInputStream in, Type valueType) throws IOException {
        return parse(new ByteArrayInputStream(in.readNBytes(Math.max(0, in.readInt()))), valueType);
    }

    private static Object parse(InputStream json, Type valueType) throws IOException {
        try {
            return ValueJson.MAPPER.readValue(json, ValueJson.MAPPER.constructType(valueType));
        } catch (JsonProcessingException e) {
            throw new IOException("a value is malformed, or " + OTHER_VERSION, e);
        }
    }

    private byte[] message(Body body) throws IOException, ReflectiveOperationException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(FORMAT);
        OutputStream limited = new FilterOutputStream(bytes) {
            @Override
            public void write(byte[] more, int offset, int length) throws IOException {
                if (length > MAX_MESSAGE_BYTES - bytes.size()) {
                    throw new IOException("a message between nodes may have " + MAX_MESSAGE_BYTES
                            + " bytes; ask for less, or ask the leader");
                }
                bytes.write(more, offset, length);
            }
        };
        try (DataOutputStream out = new DataOutputStream(compress ? new DeflaterOutputStream(limited) : limited)) {
            body.writeTo(out);
        }
        return bytes.toByteArray();
    }

    private DataInputStream body(byte[] message) throws IOException {
        InputStream in = new ByteArrayInputStream(message);
        if (in.read() != FORMAT) {
            throw new IOException(OTHER_VERSION);
        }
        return new DataInputStream(compress ? ByteStreams.limit(new InflaterInputStream(in), MAX_BODY_BYTES) : in);
    }
}
