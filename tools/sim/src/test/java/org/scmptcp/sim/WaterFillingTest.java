package org.scmptcp.sim;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.primitives.Ints;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WaterFillingTest {
    private static final double EPSILON = 1e-7;

    /** An allocation is max-min fair exactly if each flow has a full resource where none gets more by weight. */
    @Test
    void everyFlowIsTheLargestOnAFullResource() {
        for (int seed = 0; seed < 500; seed++) {
            Problem problem = new Problem(new Random(seed), 1, 3);
            for (int flow = 0; flow < problem.rates.length; flow++) {
                double own = problem.level(flow);
                assertTrue(problem.fullResources(flow).anyMatch(resource -> problem.users(resource)
                        .allMatch(other -> problem.level(other) <= own + EPSILON)), "seed " + seed);
            }
        }
    }

    @Test
    void groupsWasteNothingAndTakeNoMoreThanALoneFlowAtItsBottleneck() {
        for (int seed = 0; seed < 500; seed++) {
            Problem problem = new Problem(new Random(seed), 4, 1);
            for (int flow = 0; flow < problem.rates.length; flow++) {
                double own = problem.groupRate(flow, IntStream.range(0, problem.rates.length));
                assertTrue(problem.fullResources(flow).anyMatch(resource -> problem.users(resource).allMatch(
                        other -> problem.groupRate(other, problem.users(resource)) <= own + EPSILON)), "seed " + seed);
            }
        }
    }

    @Test
    void groupYieldsWhereItHasAnotherWay() {
        double[] capacity = {24, 24};
        int[][] uses = {{0}, {1}, {1}};
        assertArrayEquals(new double[] {24, 12, 12}, rates(capacity, uses, new int[] {0, 1, 2}), EPSILON);
        assertArrayEquals(new double[] {24, 8, 16}, rates(capacity, uses, new int[] {0, 0, 1}), EPSILON);
    }

    @Test
    void groupMakesUpElsewhereForANarrowWay() {
        assertArrayEquals(new double[] {2, 11, 13},
                rates(new double[] {2, 24}, new int[][] {{0}, {1}, {1}}, new int[] {0, 0, 1}), EPSILON);
    }

    private static double[] rates(double[] capacity, int[][] uses, int[] group) {
        return new WaterFilling(capacity, uses, group, Arrays.stream(group).mapToDouble(id -> 1).toArray()).rates;
    }

    /** A random problem with its solution, which is checked to be feasible. Small whole capacities make many ties. */
    private static final class Problem {
        final double[] capacity;
        final int[][] uses;
        final int[] group;
        final double[] weight;
        final double[] rates;

        Problem(Random random, int maxGroup, int maxWeight) {
            capacity = random.ints(1 + random.nextInt(12), 0, 8).asDoubleStream().toArray();
            group = IntStream.range(0, random.nextInt(15))
                    .flatMap(id -> IntStream.generate(() -> id).limit(1 + random.nextInt(maxGroup))).toArray();
            uses = new int[group.length][];
            Arrays.setAll(uses, flow -> random.ints(1 + random.nextInt(4), 0, capacity.length).distinct().toArray());
            weight = Arrays.stream(group).mapToDouble(id -> 1 + id % maxWeight).toArray();
            WaterFilling filling = new WaterFilling(capacity, uses, group, weight);
            rates = filling.rates;
            assertTrue(IntStream.range(0, rates.length).allMatch(
                    flow -> fullResources(flow).anyMatch(resource -> resource == filling.bottlenecks[flow])));
            assertTrue(Arrays.stream(rates).allMatch(rate -> rate >= 0));
            assertTrue(IntStream.range(0, capacity.length).allMatch(resource -> spare(resource) > -EPSILON));
        }

        double level(int flow) {
            return rates[flow] / weight[flow];
        }

        IntStream users(int resource) {
            return IntStream.range(0, uses.length).filter(flow -> Ints.contains(uses[flow], resource));
        }

        double spare(int resource) {
            return capacity[resource] - users(resource).mapToDouble(flow -> rates[flow]).sum();
        }

        IntStream fullResources(int flow) {
            return Arrays.stream(uses[flow]).filter(resource -> spare(resource) < EPSILON);
        }

        double groupRate(int member, IntStream among) {
            return among.filter(flow -> group[flow] == group[member]).mapToDouble(flow -> rates[flow]).sum();
        }
    }
}
