package org.scmptcp.engine.topology;

import java.util.Arrays;

/**
 * A binary heap of numbered items. The searches run thousands of times a second, and boxing would triple their cost.
 */
public final class MinHeap {
    private double[] keys = new double[64];
    private int[] items = new int[64];
    private int size;

    public boolean isEmpty() {
        return size == 0;
    }

    public void clear() {
        size = 0;
    }

    public double leastKey() {
        return size == 0 ? Double.POSITIVE_INFINITY : keys[0];
    }

    public void add(int item, double key) {
        if (size == keys.length) {
            keys = Arrays.copyOf(keys, 2 * size);
            items = Arrays.copyOf(items, 2 * size);
        }
        int at = size++;
        for (int parent = (at - 1) / 2; at > 0 && keys[parent] > key; at = parent, parent = (at - 1) / 2) {
            set(at, items[parent], keys[parent]);
        }
        set(at, item, key);
    }

    public int removeLeast() {
        int least = items[0];
        double key = keys[--size];
        int at = 0;
        for (int child = 1; child < size; at = child, child = 2 * at + 1) {
            if (child + 1 < size && keys[child + 1] < keys[child]) {
                child++;
            }
            if (keys[child] >= key) {
                break;
            }
            set(at, items[child], keys[child]);
        }
        set(at, items[size], key);
        return least;
    }

    private void set(int at, int item, double key) {
        items[at] = item;
        keys[at] = key;
    }
}
