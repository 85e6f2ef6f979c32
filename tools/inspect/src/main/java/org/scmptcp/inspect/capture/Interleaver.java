package org.scmptcp.inspect.capture;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Merges the packets of several interfaces by time.
 *
 * <p>A capturing program writes each interface's packets in batches, so a join can stand before the handshake that
 * it belongs to. One interface's packets keep their order, which is right even if the clock was set back.
 */
final class Interleaver {
    private static final long MAX_HELD_BYTES = 8 << 20;
    private static final int BYTES_PER_OBJECT = 100;

    private final Consumer<Captured> next;
    private final Map<Integer, Queue<Captured>> byInterface = new HashMap<>();
    private final Queue<Queue<Captured>> byFirstPacket = new PriorityQueue<>(Comparator.comparing(Queue::peek,
            Comparator.<Captured>comparingLong(packet -> packet.timeUs).thenComparingLong(packet -> packet.number)));
    private long heldBytes;

    Interleaver(Consumer<Captured> next) {
        this.next = next;
    }

    void add(Captured packet) {
        Queue<Captured> queue = byInterface.computeIfAbsent(packet.interfaceId, id -> new ArrayDeque<>(1));
        queue.add(packet);
        if (queue.size() == 1) {
            byFirstPacket.add(queue);
        }
        heldBytes += packet.bytes.length + BYTES_PER_OBJECT;
        releaseDownTo(MAX_HELD_BYTES);
    }

    void flush() {
        releaseDownTo(0);
    }

    private void releaseDownTo(long bytes) {
        while (heldBytes > bytes) {
            Queue<Captured> queue = byFirstPacket.remove();
            Captured packet = queue.remove();
            if (queue.isEmpty()) {
                byInterface.remove(packet.interfaceId);
            } else {
                byFirstPacket.add(queue);
            }
            heldBytes -= packet.bytes.length + BYTES_PER_OBJECT;
            next.accept(packet);
        }
    }
}
