package org.scmptcp.engine.plugin;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.api.policy.Hop;
import org.scmptcp.api.policy.PolicyPlugin;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.routing.Choice;
import org.scmptcp.engine.routing.NetworkView;
import org.scmptcp.engine.routing.RoutePlan;
import org.scmptcp.engine.routing.RouteRequest;
import org.scmptcp.engine.routing.RoutingPolicy;
import org.scmptcp.engine.routing.ShortestPolicy;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.PolicyName;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.util.BoundedTable;

/** Asks the plug-in that the setting names, and trusts nothing of its answer. A built-in policy stands in for it. */
public final class Plugins {
    private static final long WARN_MS = 600_000;

    private final Environment env;
    /** Each plug-in's last fault. */
    private final BoundedTable<PolicyPlugin, String> faults;
    private PluginCatalog catalog = PluginCatalog.EMPTY;

    public Plugins(Environment env) {
        this.env = env;
        faults = env.table(PluginCatalog.MAX_PLUGINS, WARN_MS);
    }

    /** Running flows keep their routes, whoever chose them. */
    public void setCatalog(PluginCatalog newCatalog) {
        catalog = newCatalog;
    }

    /** The given policy if the setting names a built-in one. Otherwise the plug-in, with that one standing in. */
    public RoutingPolicy before(RoutingPolicy builtIn) {
        return env.setting(Settings.POLICY) instanceof Policy ? builtIn : (request, network) -> {
            Optional<RoutePlan> plain = new ShortestPolicy().plan(request, network);
            // Without any route, or within one switch, there is nothing to choose.
            return plain.filter(plan -> plan.choice().route().hops() > 0).isEmpty() ? plain
                    : ask(request, network).or(() -> builtIn.plan(request, network).map(RoutePlan::byStandIn));
        };
    }

    private Optional<RoutePlan> ask(RouteRequest request, NetworkView network) {
        Optional<PolicyPlugin> plugin = catalog.named(env.setting(Settings.POLICY));
        if (plugin.isEmpty()) {
            env.count(Counter.PLUGIN_FAILED);
            return Optional.empty();
        }
        Question question = new Question(request, network);
        List<Route> routes;
        try {
            routes = present(plugin.get().choose(question)).stream().limit(1L + request.spareSubflows())
                    .map(path -> checked(path, request, network.topology())).collect(toList());
        } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
            env.count(Counter.PLUGIN_FAILED);
            faults.put(plugin.get(), PluginFault.of(e).getMessage());
            return Optional.empty();
        } finally {
            question.close();
        }
        List<Choice> choices = routes.stream().map(route -> request.choose(route, network.load())).collect(toList());
        return choices.stream().findFirst().map(first -> RoutePlan.of(first, choices.subList(1, choices.size())));
    }

    private static Route checked(List<Hop> path, RouteRequest request, Topology topology) {
        String at = request.source().switchId();
        Set<String> visited = new HashSet<>(Set.of(at));
        List<Link> links = new ArrayList<>();
        for (Hop hop : present(path)) {
            Link given = Link.of(Port.of(present(hop).from(), hop.fromPort()), Port.of(hop.to(), hop.toPort()));
            // The topology's own object, which all routes share.
            links.add(topology.edge(given).filter(edge -> !topology.isClosed(given))
                    .orElseThrow(() -> new PluginFault("returned a path over " + PluginFault.quote(given)
                            + ", which is unknown, drained or about to end")).link());
            if (!hop.from().equals(at)) {
                throw new PluginFault("returned a path that jumps from " + at + " to " + hop.from());
            }
            at = hop.to();
            if (!visited.add(at)) {
                throw new PluginFault("returned a path that comes back to " + at);
            }
        }
        if (!at.equals(request.target().switchId())) {
            throw new PluginFault("returned a path that ends at " + at + " instead of " + request.target().switchId());
        }
        return Route.of(request.source(), links, request.target());
    }

    private static <T> T present(T value) {
        return Optional.ofNullable(value).orElseThrow(() -> new PluginFault("returned null"));
    }

    public List<Warning> warnings() {
        List<Warning> found = new ArrayList<>();
        PolicyName name = env.setting(Settings.POLICY);
        Optional<PolicyPlugin> plugin = catalog.named(name);
        if (plugin.isEmpty() && !(name instanceof Policy)) {
            found.add(WarningKind.PLUGIN_MISSING.warning(
                    "No plug-in offers the policy " + name + ", so " + name.builtIn() + " routes new flows."));
        }
        plugin.flatMap(faults::get).ifPresent(fault -> found.add(WarningKind.PLUGIN_FAILED.warning(
                "The policy " + name + " " + fault + ", so " + name.builtIn() + " routed that flow.")));
        catalog.refusals().forEach(refusal -> found.add(WarningKind.PLUGIN_REFUSED.warning(refusal)));
        return found;
    }
}
