package org.scmptcp.app.testing;

import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.function.Function;
import org.onosproject.cluster.NodeId;
import org.onosproject.store.cluster.messaging.ClusterCommunicationService;
import org.onosproject.store.cluster.messaging.ClusterMessageHandler;
import org.onosproject.store.cluster.messaging.MessageSubject;

/** The network between nodes, which carries only bytes. */
public final class FakeMessages {
    /** These neither send nor receive. */
    public final Set<NodeId> cutOff = ConcurrentHashMap.newKeySet();
    /** By node and subject. */
    public final Map<List<Object>, Function<byte[], CompletableFuture<byte[]>>> handlers = new ConcurrentHashMap<>();

    public ClusterCommunicationService of(NodeId node) {
        return new End(node);
    }

    private final class End implements ClusterCommunicationService {
        private final NodeId self;

        End(NodeId self) {
            this.self = self;
        }

        @Override
        public <M, R> CompletableFuture<R> sendAndReceive(M message, MessageSubject subject,
                Function<M, byte[]> encoder, Function<byte[], R> decoder, NodeId to, Duration timeout) {
            var handler = handlers.get(List.of(to, subject));
            return handler == null || cutOff.contains(self) || cutOff.contains(to)
                    ? CompletableFuture.failedFuture(new ConnectException("refused"))
                    : CompletableFuture.completedFuture(encoder.apply(message)).thenCompose(handler).thenApply(decoder);
        }

        @Override
        public <M> CompletableFuture<Void> unicast(
                M message, MessageSubject subject, Function<M, byte[]> encoder, NodeId to) {
            return sendAndReceive(message, subject, encoder, bytes -> null, to, null);
        }

        @Override
        public <M, R> void addSubscriber(MessageSubject subject, Function<byte[], M> decoder,
                Function<M, CompletableFuture<R>> handler, Function<R, byte[]> encoder) {
            handlers.put(List.of(self, subject), bytes -> handler.apply(decoder.apply(bytes)).thenApply(encoder));
        }

        @Override
        public <M, R> void addSubscriber(MessageSubject subject, Function<byte[], M> decoder, Function<M, R> handler,
                Function<R, byte[]> encoder, Executor executor) {
            this.<M, R>addSubscriber(subject, decoder,
                    message -> CompletableFuture.supplyAsync(() -> handler.apply(message), executor), encoder);
        }

        @Override
        public <M> void addSubscriber(
                MessageSubject subject, Function<byte[], M> decoder, Consumer<M> handler, Executor executor) {
            this.<M, Void>addSubscriber(subject, decoder,
                    message -> CompletableFuture.runAsync(() -> handler.accept(message), executor), none -> null);
        }

        @Override
        public void removeSubscriber(MessageSubject subject) {
            handlers.remove(List.of(self, subject));
        }

        @Override
        @Deprecated
        public void addSubscriber(MessageSubject subject, ClusterMessageHandler handler, ExecutorService executor) {
            throw new UnsupportedOperationException();
        }

        @Override
        public <M> void broadcast(M message, MessageSubject subject, Function<M, byte[]> encoder) {
            throw new UnsupportedOperationException();
        }

        @Override
        public <M> void broadcastIncludeSelf(M message, MessageSubject subject, Function<M, byte[]> encoder) {
            throw new UnsupportedOperationException();
        }

        @Override
        public <M> void multicast(M message, MessageSubject subject, Function<M, byte[]> encoder, Set<NodeId> to) {
            throw new UnsupportedOperationException();
        }
    }
}
