package org.scmptcp.sim;

import java.util.Arrays;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Shares resources among flows by progressive filling.
 *
 * <p>Flows come in groups. A group's rate rises at the pace of its weight, in equal parts on those of its flows that
 * still rise, and a flow stops when one of its resources is full. With one flow in each group, the result is the
 * weighted max-min fair allocation. It takes O(n g log n) time for n uses of a resource by a flow, and groups of at
 * most g flows.
 */
final class WaterFilling {
    final double[] rates;
    /** The resource that stopped each flow. */
    final int[] bottlenecks;

    private final double[] capacity;
    private final int[][] uses;
    private final int[] group;
    private final double[] weight;
    /** The flows on each resource. */
    private final int[][] users;
    /** At a level x, a flow has its rate + pace x, and a resource has given out base + slope x. */
    private final double[] pace;
    private final double[] base;
    private final double[] slope;
    private final int[] risingUsers;
    /** The queue has an entry for each resource that is no later than the level at which it fills. */
    private final double[] queuedAt;
    private final Queue<Due> queue = new PriorityQueue<>();
    private double level;

    /**
     * Finds the rates.
     *
     * @param capacity of each resource: finite, and 0 or more
     * @param uses the resources of each flow, at least one
     * @param group the group of each flow; a group's flows are next to each other
     * @param weight that of each flow's group, above 0
     */
    WaterFilling(double[] capacity, int[][] uses, int[] group, double[] weight) {
        this.capacity = capacity;
        this.uses = uses;
        this.group = group;
        this.weight = weight;
        rates = new double[uses.length];
        bottlenecks = new int[uses.length];
        pace = new double[uses.length];
        base = new double[capacity.length];
        slope = new double[capacity.length];
        risingUsers = new int[capacity.length];
        queuedAt = new double[capacity.length];
        users = new int[capacity.length][];
        for (int[] resources : uses) {
            for (int resource : resources) {
                risingUsers[resource]++;
            }
        }
        Arrays.setAll(users, resource -> new int[risingUsers[resource]]);
        int[] listed = new int[capacity.length];
        for (int flow = 0; flow < uses.length; flow++) {
            for (int resource : uses[flow]) {
                users[resource][listed[resource]++] = flow;
            }
        }
        fill();
    }

    private void fill() {
        for (int first = 0; first < uses.length; first = groupEnd(first)) {
            int end = groupEnd(first);
            for (int flow = first; flow < end; flow++) {
                setPace(flow, weight[flow] / (end - first));
            }
        }
        for (int resource = 0; resource < capacity.length; resource++) {
            if (risingUsers[resource] > 0) {
                enqueue(resource);
            }
        }
        while (!queue.isEmpty()) {
            Due due = queue.remove();
            if (risingUsers[due.resource] == 0 || due.level != queuedAt[due.resource]) {
                continue;
            }
            if (fullAt(due.resource) > due.level) {
                enqueue(due.resource);
            } else {
                level = Math.max(level, due.level);
                close(due.resource);
            }
        }
    }

    private void close(int resource) {
        for (int flow : users[resource]) {
            if (pace[flow] > 0) {
                setPace(flow, 0);
                bottlenecks[flow] = resource;
                for (int used : uses[flow]) {
                    risingUsers[used]--;
                }
            }
        }
        for (int flow : users[resource]) {
            passPaceOn(flow);
        }
    }

    /** Lets the rest of a stopped flow's group rise faster. */
    private void passPaceOn(int stopped) {
        int first = stopped;
        while (first > 0 && group[first - 1] == group[stopped]) {
            first--;
        }
        int end = groupEnd(stopped);
        int rising = 0;
        for (int flow = first; flow < end; flow++) {
            rising += pace[flow] > 0 ? 1 : 0;
        }
        for (int flow = first; flow < end; flow++) {
            if (pace[flow] > 0 && pace[flow] != weight[flow] / rising) {
                setPace(flow, weight[flow] / rising);
                for (int resource : uses[flow]) {
                    if (fullAt(resource) < queuedAt[resource]) {
                        enqueue(resource);
                    }
                }
            }
        }
    }

    private int groupEnd(int flow) {
        int end = flow + 1;
        while (end < group.length && group[end] == group[flow]) {
            end++;
        }
        return end;
    }

    private void setPace(int flow, double newPace) {
        double change = newPace - pace[flow];
        pace[flow] = newPace;
        rates[flow] -= change * level;
        for (int resource : uses[flow]) {
            base[resource] -= change * level;
            slope[resource] += change;
        }
    }

    private double fullAt(int resource) {
        return (capacity[resource] - base[resource]) / slope[resource];
    }

    private void enqueue(int resource) {
        queuedAt[resource] = fullAt(resource);
        queue.add(new Due(queuedAt[resource], resource));
    }

    private static final class Due implements Comparable<Due> {
        final double level;
        final int resource;

        Due(double level, int resource) {
            this.level = level;
            this.resource = resource;
        }

        @Override
        public int compareTo(Due other) {
            return Double.compare(level, other.level);
        }
    }
}
