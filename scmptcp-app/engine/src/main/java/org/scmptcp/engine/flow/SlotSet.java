package org.scmptcp.engine.flow;

import java.util.Arrays;
import java.util.stream.IntStream;

/** A sorted set of places in the {@link FlowTable}. A flow is in one for each hop, so an entry takes only 5 bytes. */
public final class SlotSet {
    private static final int MIN_CAPACITY = 4;

    private int[] slots = new int[MIN_CAPACITY];
    private int size;

    public void add(int slot) {
        int at = -1 - Arrays.binarySearch(slots, 0, size, slot);
        if (at >= 0) {
            if (size == slots.length) {
                resize();
            }
            System.arraycopy(slots, at, slots, at + 1, size++ - at);
            slots[at] = slot;
        }
    }

    public void remove(int slot) {
        int at = Arrays.binarySearch(slots, 0, size, slot);
        if (at >= 0) {
            System.arraycopy(slots, at + 1, slots, at, --size - at);
            if (size + MIN_CAPACITY < slots.length / 2) {
                resize();
            }
        }
    }

    int size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0;
    }

    public IntStream stream() {
        return Arrays.stream(slots, 0, size);
    }

    private void resize() {
        slots = Arrays.copyOf(slots, size + size / 4 + MIN_CAPACITY);
    }
}
