package org.scmptcp.engine.plugin;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.scmptcp.api.PolicyInfo;
import org.scmptcp.api.policy.PolicyPlugin;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.PolicyName;

/** The plug-ins that are on offer at one moment, checked. It never changes, so any thread may read it. */
public final class PluginCatalog {
    public static final int MAX_PLUGINS = 64;
    public static final PluginCatalog EMPTY = new PluginCatalog(List.of(), UnaryOperator.identity());

    private static final Pattern DESCRIPTION = Pattern.compile("[^\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]{1,200}");

    private final Map<String, PolicyPlugin> plugins = new TreeMap<>();
    private final Map<String, String> descriptions = new TreeMap<>();
    private final List<String> refusals = new ArrayList<>();

    /**
     * Reads each plug-in's name and description.
     *
     * @param offered the oldest first, which keeps a name that a later one also has
     * @param guard gives what is to be called in a plug-in's place
     */
    public PluginCatalog(List<PolicyPlugin> offered, UnaryOperator<PolicyPlugin> guard) {
        for (PolicyPlugin plugin : offered) {
            try {
                add(guard.apply(plugin));
            } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
                if (refusals.size() < MAX_PLUGINS) {
                    refusals.add("The plug-in " + PluginFault.quote(plugin.getClass().getName()) + " "
                            + PluginFault.of(e).getMessage() + ".");
                }
            }
        }
    }

    private void add(PolicyPlugin plugin) {
        String name = plugin.name();
        String description = plugin.description();
        if (name == null || !PolicyName.Plugin.isValid(name)) {
            throw new PluginFault("has the name " + PluginFault.quote(name)
                    + ", but needs a short one in lower case with a dot, such as example.least-delay");
        } else if (description == null || description.isBlank() || !DESCRIPTION.matcher(description).matches()) {
            throw new PluginFault("needs a description of one line and up to 200 characters");
        } else if (plugins.containsKey(name)) {
            throw new PluginFault("has the name " + name + ", which an earlier one keeps");
        } else if (plugins.size() == MAX_PLUGINS) {
            throw new PluginFault("is beyond the limit of " + MAX_PLUGINS);
        }
        plugins.put(name, plugin);
        descriptions.put(name, description);
    }

    Optional<PolicyPlugin> named(PolicyName name) {
        return Optional.ofNullable(plugins.get(name.toString()));
    }

    /** A sentence for each plug-in that was left out. */
    public List<String> refusals() {
        return List.copyOf(refusals);
    }

    /** The built-in policies, and then the plug-ins by name. */
    public List<PolicyInfo> describe(PolicyName selected) {
        return Stream.concat(
                Stream.of(Policy.values())
                        .map(policy -> PolicyInfo.of(policy.toString(), policy.description, true, policy == selected)),
                descriptions.entrySet().stream().map(each -> PolicyInfo.of(each.getKey(), each.getValue(), false,
                        each.getKey().equals(selected.toString())))).collect(toList());
    }

    public List<String> names() {
        return describe(Policy.UTILITY).stream().map(PolicyInfo::name).collect(toList());
    }

    /**
     * Checks that a policy is there.
     *
     * @throws IllegalArgumentException if not, with the names that are
     */
    public void require(PolicyName name) {
        checkArgument(name instanceof Policy || named(name).isPresent(),
                "policy: no plug-in offers '%s'; there are %s", name, String.join(", ", names()));
    }
}
