package org.scmptcp.app;

import static java.util.function.Function.identity;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import com.google.common.io.ByteStreams;
import com.google.common.reflect.Reflection;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.onlab.util.Tools;
import org.onosproject.cluster.NodeId;
import org.onosproject.store.cluster.messaging.ClusterCommunicationService;
import org.onosproject.store.cluster.messaging.MessageSubject;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls the methods that an interface declares on other nodes, and answers their calls.
 *
 * <p>A message is a byte for the format and then a body, which may be compressed. A call's body starts with its
 * {@link Procedure}'s fingerprint. A call that does not get through throws {@link IllegalStateException}.
 *
 * @param <T> the interface
 */
final class Remote<T> {
    static final int MAX_MESSAGE_BYTES = 32 << 20;

    private static final int PLAIN = 1;
    private static final int COMPRESSED = 2;
    /** As long as a stored plan may be. */
    private static final long MAX_BODY_BYTES = 512L << 20;
    private static final int THREADS = 8;
    private static final int MAX_WAITING = 256;
    private static final long IDLE_S = 10;
    private static final long POLL_MS = 100;
    private static final String OTHER_VERSION = "the nodes run different versions of scMPTCP";

    @FunctionalInterface
    private interface Body {
        void writeTo(DataOutputStream out) throws IOException, ReflectiveOperationException;
    }

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final Class<T> type;
    private final boolean compress;
    private final ClusterCommunicationService messages;
    private final Faults faults;
    private final MessageSubject subject;
    /** Made at the first call, which a single node never gets. */
    private final Supplier<Map<Method, Procedure>> procedures;
    private final ThreadPoolExecutor threads;
    private volatile boolean stopped;

    Remote(Class<T> type, boolean compress, ClusterCommunicationService messages, Faults faults) {
        this.type = type;
        this.compress = compress;
        this.messages = messages;
        this.faults = faults;
        subject = new MessageSubject("scmptcp-" + type.getSimpleName());
        procedures = Suppliers.memoize(() -> Maps.toMap(
                Stream.of(type.getDeclaredMethods()).filter(method -> !method.isSynthetic()).iterator(),
                Procedure::new));
        threads = new ThreadPoolExecutor(THREADS, THREADS, IDLE_S, TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(MAX_WAITING), Tools.groupedThreads("scmptcp", "answer-%d", log));
        threads.allowCoreThreadTimeOut(true);
    }

    /** The supplier is asked at each call, and may refuse it. */
    void serve(Supplier<T> target) {
        messages.<byte[], byte[]>addSubscriber(subject, identity(), call -> {
            try {
                return CompletableFuture.supplyAsync(() -> answer(target, call), threads);
            } catch (RejectedExecutionException e) {
                return CompletableFuture.completedFuture(
                        failure(new IllegalStateException("the node that was asked has too many calls waiting")));
            }
        }, identity());
    }

    /** Also ends the calls that wait for an answer. */
    void stop() {
        stopped = true;
        messages.removeSubscriber(subject);
        MoreExecutors.shutdownAndAwaitTermination(threads, IDLE_S, TimeUnit.SECONDS);
    }

    /** A call waits until the time is over, or the node is no longer thought to be there. */
    T at(NodeId node, Duration timeout, BooleanSupplier isThere) {
        return Reflection.newProxy(type, (proxy, method, given) -> {
            Procedure procedure = procedures.get().get(method);
            Object[] values = given == null ? new Object[0] : given;
            byte[] call;
            try {
                call = message(out -> {
                    out.writeLong(procedure.fingerprint);
                    procedure.writeCall(out, values);
                });
            } catch (IOException e) {
                throw new IllegalStateException("the call could not be passed to node " + node + ": " + e.getMessage());
            }
            byte[] answer = await(node, isThere, timeout,
                    messages.sendAndReceive(call, subject, identity(), identity(), node, timeout));
            try (DataInputStream in = body(answer)) {
                return procedure.readAnswer(in, values);
            } catch (IOException e) {
                if (Stream.of(method.getExceptionTypes()).anyMatch(IOException.class::equals)) {
                    throw e;
                }
                throw new IllegalStateException("the answer of node " + node + " is unreadable: " + e.getMessage(), e);
            }
        });
    }

    private byte[] await(NodeId node, BooleanSupplier isThere, Duration timeout, CompletableFuture<byte[]> answer) {
        long untilMs = EngineLoop.nowMs() + timeout.toMillis();
        String cause = "no answer came";
        do {
            try {
                return Uninterruptibles.getUninterruptibly(answer, POLL_MS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                log.trace("Still waiting for {}", node);
            } catch (ExecutionException e) {
                cause = Throwables.getRootCause(e).toString();
                break;
            }
        } while (!stopped && EngineLoop.nowMs() < untilMs && isThere.getAsBoolean());
        throw new IllegalStateException(
                "node " + node + " could not be asked (" + cause + "); an action may or may not have been taken");
    }

    private byte[] answer(Supplier<T> target, byte[] call) {
        try (DataInputStream in = body(call)) {
            long fingerprint = in.readLong();
            Procedure procedure = procedures.get().values().stream().filter(each -> each.fingerprint == fingerprint)
                    .findAny().orElseThrow(() -> new IOException(OTHER_VERSION));
            return message(out -> procedure.answer(target.get(), in, out));
        } catch (IOException | ReflectiveOperationException | RuntimeException e) {
            if (Procedure.isFault(e)) {
                faults.report(e);
            }
            return failure(e);
        }
    }

    private byte[] failure(Exception thrown) {
        try {
            return message(out -> Procedure.writeFailure(out, thrown));
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private byte[] message(Body body) throws IOException, ReflectiveOperationException {
        Limited bytes = new Limited();
        bytes.write(compress ? COMPRESSED : PLAIN);
        try (DataOutputStream out =
                new DataOutputStream(compress ? new BufferedOutputStream(new DeflaterOutputStream(bytes)) : bytes)) {
            body.writeTo(out);
        }
        return bytes.held.toByteArray();
    }

    private static DataInputStream body(byte[] message) throws IOException {
        InputStream in = new ByteArrayInputStream(message);
        int format = in.read();
        if (format != PLAIN && format != COMPRESSED) {
            throw new IOException(OTHER_VERSION);
        }
        return new DataInputStream(format == PLAIN
                ? in : new BufferedInputStream(ByteStreams.limit(new InflaterInputStream(in), MAX_BODY_BYTES)));
    }

    private static final class Limited extends OutputStream {
        final ByteArrayOutputStream held = new ByteArrayOutputStream();

        @Override
        public void write(int value) throws IOException {
            makeRoom(1);
            held.write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            makeRoom(length);
            held.write(bytes, offset, length);
        }

        private void makeRoom(int length) throws IOException {
            if (length > MAX_MESSAGE_BYTES - held.size()) {
                throw new IOException("a message between nodes may have " + MAX_MESSAGE_BYTES
                        + " bytes; ask for less, or ask the leader");
            }
        }
    }
}
