package org.scmptcp.sim;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.UnaryOperator;
import org.scmptcp.api.policy.PolicyPlugin;
import org.scmptcp.engine.plugin.PluginCatalog;

/** Loads plug-ins anew for each job, so that no run finds what another has left in them. */
final class PluginJars {
    private PluginJars() {
    }

    /**
     * The policies that the jars list. They have no time limit, which would make runs differ.
     *
     * @throws IllegalArgumentException if they list none, or one cannot be used
     */
    static PluginCatalog load(List<String> jars) {
        if (jars.isEmpty()) {
            return PluginCatalog.EMPTY;
        }
        List<PolicyPlugin> found = new ArrayList<>();
        try {
            List<URL> urls = new ArrayList<>();
            for (String jar : jars) {
                urls.add(Path.of(jar).toUri().toURL());
            }
            ClassLoader loader = new URLClassLoader(urls.toArray(new URL[0]), PolicyPlugin.class.getClassLoader());
            ServiceLoader.load(PolicyPlugin.class, loader).forEach(found::add);
        } catch (IOException | ServiceConfigurationError | LinkageError e) {
            throw new IllegalArgumentException(
                    "--plugin: " + e.getMessage() + (e.getCause() == null ? "" : ": " + e.getCause()), e);
        }
        checkArgument(!found.isEmpty(), "--plugin: no class is listed in META-INF/services/%s of %s",
                PolicyPlugin.class.getName(), String.join(" or ", jars));
        PluginCatalog catalog = new PluginCatalog(found, UnaryOperator.identity());
        checkArgument(catalog.refusals().isEmpty(), "--plugin: %s", String.join(" ", catalog.refusals()));
        return catalog;
    }
}
