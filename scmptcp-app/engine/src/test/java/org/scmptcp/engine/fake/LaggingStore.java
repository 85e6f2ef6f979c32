package org.scmptcp.engine.fake;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Consumer;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionCodec;
import org.scmptcp.engine.store.MemoryConnectionStore;

/** One node's replica. Writes reach the others late, and as bytes. */
public final class LaggingStore extends MemoryConnectionStore {
    public static final long LAG_MS = 50;

    private final Timeline time;
    private final List<LaggingStore> replicas;

    LaggingStore(Timeline time, List<LaggingStore> replicas) {
        this.time = time;
        this.replicas = replicas;
        replicas.add(this);
    }

    @Override
    public void put(Connection connection) {
        super.put(connection);
        byte[] bytes = ConnectionCodec.encode(connection);
        replicate(replica -> replica.receive(bytes));
    }

    @Override
    public void remove(String id) {
        super.remove(id);
        replicate(replica -> replica.receiveRemoval(id));
    }

    private void replicate(Consumer<LaggingStore> change) {
        replicas.stream().filter(other -> other != this)
                .forEach(other -> time.after(LAG_MS, () -> change.accept(other)));
    }

    private void receive(byte[] bytes) {
        try {
            super.put(ConnectionCodec.decode(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void receiveRemoval(String id) {
        super.remove(id);
    }
}
