package org.scmptcp.engine.plugin;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.scmptcp.api.PolicyInfo;
import org.scmptcp.api.Warning;
import org.scmptcp.api.policy.Hop;
import org.scmptcp.api.policy.PolicyPlugin;
import org.scmptcp.api.policy.PolicyRequest;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Operator;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.PolicyName;
import org.scmptcp.engine.settings.Settings;

class PluginsTest {
    private static final String NAME = "test.policy";

    private Operator op = new Operator(Graphs.lattice(2, 2), 1, 2, 0);

    private interface Chooser extends Function<PolicyRequest, List<List<Hop>>> {
    }

    private static PolicyPlugin plugin(String name, String description, Chooser chooser) {
        return new PolicyPlugin() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public String description() {
                return description;
            }

            @Override
            public List<List<Hop>> choose(PolicyRequest request) {
                return chooser.apply(request);
            }
        };
    }

    private static PluginCatalog catalog(PolicyPlugin... plugins) {
        return new PluginCatalog(List.of(plugins), UnaryOperator.identity());
    }

    private void offer(PolicyPlugin... plugins) {
        op.fabric.tell((engine, nowMs) -> engine.pluginsChanged(nowMs, catalog(plugins)));
    }

    private void use(Chooser chooser) {
        offer(plugin(NAME, "For a test", chooser));
        op.fabric.set(Settings.POLICY, NAME);
    }

    /** The hops through the switches that have these digits. */
    private static List<Hop> through(PolicyRequest request, String digits) {
        return IntStream.range(1, digits.length()).mapToObj(at -> request.hopsFrom(digits.substring(at - 1, at))
                .stream().filter(hop -> hop.to().equals(digits.substring(at, at + 1))).findAny().orElseThrow())
                .collect(toList());
    }

    private List<String> warnings() {
        return Lists.transform(op.engine.pluginWarnings(), Warning::kind);
    }

    private String chooser(Talk.Leg leg) {
        return Iterables.getLast(op.reports.explain(leg.back.tuple()).changes()).policy().toString();
    }

    @Test
    void aPluginSeesTheFlowAndTheLoadAndItsPathsAreTaken() {
        op = new Operator(Graphs.lattice(2, 2), 1, 2, 2);
        op.fabric.load(Graphs.link(2, 1), 24.5e6);
        op.fabric.time.run(5000);
        List<PolicyRequest> asked = new ArrayList<>();
        List<Hop> direct = new ArrayList<>();
        use(request -> {
            asked.add(request);
            direct.addAll(through(request, "12"));
            return List.of(through(request, "1342"), through(request, "12"), List.of());
        });
        Talk.Leg first = op.first().open();

        assertEquals(List.of("1342", NAME, List.of()), List.of(Operator.path(first), chooser(first), warnings()));
        assertEquals(1, op.fabric.counted(Counter.ASKED_FOR_MORE));
        assertEquals("12", Operator.path(op.join().open()));
        assertEquals("/10.0.0.2:" + Talk.SERVER_PORT, asked.get(0).dst().orElseThrow().toString());
        assertTrue(direct.get(0).bottleneck() && direct.get(0).spareBps() < 1e6, direct::toString);
        assertThrows(IllegalStateException.class, () -> asked.get(0).hopsFrom("1"));
    }

    static Stream<Arguments> faults() {
        return Stream.of(
                fault("threw 'java.lang.NoClassDefFoundError: a?[2Jb' at 'org.scmptcp", request -> {
                    throw new NoClassDefFoundError("a\u001b[2Jb");
                }),
                fault("threw 'java.lang.IllegalArgumentException: a hop's cost must be at least 0, not NaN'",
                        request -> List.of(request.cheapestPath(hop -> Double.NaN).orElseThrow())),
                fault("returned null", request -> null),
                fault("returned null", request -> List.of(Arrays.asList((Hop) null))),
                fault("ends at 1 instead of 2", request -> List.of(List.of())),
                fault("ends at 4 instead of 2", request -> List.of(through(request, "134"))),
                fault("jumps from 1 to 4", request -> List.of(through(request, "42"))),
                fault("comes back to 1", request -> List.of(through(request, "1312"))),
                fault("over '1/9-2/9', which is unknown",
                        request -> List.of(List.of(Hop.builder("1", 9, "2", 9).build()))));
    }

    private static Arguments fault(String words, Chooser chooser) {
        return arguments(words, chooser);
    }

    @ParameterizedTest
    @MethodSource("faults")
    void aFaultLeavesTheFlowToTheDefaultAndIsNamed(String words, Chooser chooser) {
        use(chooser);
        Talk.Leg leg = op.first().open();

        leg.assertSteered();
        assertEquals(List.of("utility", List.of("pluginFailed")), List.of(chooser(leg), warnings()));
        String problem = op.engine.pluginWarnings().get(0).problem();
        assertTrue(problem.contains(words), problem);
        assertTrue(op.fabric.counted(Counter.PLUGIN_FAILED) > 0);
        use(request -> List.of());
        assertEquals(List.of(), warnings(), "a new version starts afresh");
    }

    @Test
    void aPathThatWasKeptFromBeforeAFailureIsRefusedAndTheFlowRepaired() {
        List<Hop> kept = new ArrayList<>();
        use(request -> {
            if (kept.isEmpty()) {
                kept.addAll(through(request, "1342"));
            }
            return List.of(kept);
        });
        Talk.Leg leg = op.first().open();
        op.fabric.cut(Graphs.link(3, 4));
        op.fabric.time.run(1000);

        assertEquals(List.of("12", "utility", List.of("pluginFailed")),
                List.of(Operator.path(leg), chooser(leg), warnings()));
    }

    @Test
    void theSettingOutlastsItsPluginAndFlowsKeepTheirRoutes() {
        op.fabric.set(Settings.POLICY, " Test.Policy");
        Talk.Leg leg = op.first().open();
        assertEquals(List.of("12", "utility", List.of("pluginMissing")),
                List.of(Operator.path(leg), chooser(leg), warnings()));

        offer(plugin(NAME, "Late", request -> List.of(through(request, "1342"))));
        op.reroute(leg, "");
        op.fabric.time.run(2000);
        assertEquals(List.of("1342", List.of()), List.of(Operator.path(leg), warnings()));

        offer();
        op.fabric.time.run(2000);
        assertEquals(List.of("1342", List.of("pluginMissing")), List.of(Operator.path(leg), warnings()));
    }

    @Test
    void havingNoOpinionIsNoFault() {
        use(request -> List.of());
        assertEquals(List.of("utility", List.of()), List.of(chooser(op.first().open()), warnings()));
        assertEquals(0, op.fabric.counted(Counter.PLUGIN_FAILED));
    }

    @Test
    void theFirstKeepsANameAndBadOnesAreLeftOut() {
        PluginCatalog catalog = catalog(plugin(NAME, "First", null), plugin(NAME, "Second", null),
                plugin("ecmp", "Built in", null), plugin(null, "None", null), plugin("a.b", "Two\nlines", null),
                plugin("a.c", " ", null), plugin("a." + "b".repeat(63), "Long", null));

        List<PolicyInfo> policies = catalog.describe(PolicyName.parse(NAME));
        assertEquals(List.of(PolicyInfo.of(NAME, "First", false, true)),
                policies.subList(Policy.values().length, policies.size()));
        assertEquals(6, catalog.refusals().size());
        assertTrue(catalog.refusals().get(0).endsWith("has the name test.policy, which an earlier one keeps."));
        assertFalse(Stream.of(Policy.values()).anyMatch(each -> PolicyName.Plugin.isValid(each.toString())));
    }

    @Test
    void theCheapestPathIsAsCheapAsAnyThatTryingAllFinds() {
        for (int seed = 0; seed < 20; seed++) {
            op = new Operator(Graphs.irregular(8, new Random(seed)), 1, 8, 0);
            int salt = seed;
            ToDoubleFunction<Hop> cost = hop -> {
                int drawn = new Random((hop.from() + hop.to() + salt).hashCode() * 7919L).nextInt(9);
                return drawn == 8 ? Double.POSITIVE_INFINITY : drawn;
            };
            List<Boolean> agreed = new ArrayList<>();
            use(request -> {
                List<List<Hop>> found = request.cheapestPath(cost).stream().collect(toList());
                agreed.add(leastCost(request, List.of(request.ingress()), cost) == found.stream()
                        .mapToDouble(path -> path.stream().mapToDouble(cost).sum()).min()
                        .orElse(Double.POSITIVE_INFINITY));
                return found;
            });
            op.first().open();
            assertEquals(List.of(List.of(true), List.of()),
                    List.of(agreed.stream().distinct().collect(toList()), warnings()), "seed " + seed);
        }
    }

    private static double leastCost(PolicyRequest request, List<String> sofar, ToDoubleFunction<Hop> cost) {
        String at = Iterables.getLast(sofar);
        return at.equals(request.egress()) ? 0 : request.hopsFrom(at).stream().filter(hop -> !sofar.contains(hop.to()))
                .mapToDouble(hop -> cost.applyAsDouble(hop)
                        + leastCost(request, Lists.newArrayList(Iterables.concat(sofar, List.of(hop.to()))), cost))
                .min().orElse(Double.POSITIVE_INFINITY);
    }
}
