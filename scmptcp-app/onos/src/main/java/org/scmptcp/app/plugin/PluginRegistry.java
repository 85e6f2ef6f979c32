package org.scmptcp.app.plugin;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.scmptcp.api.policy.PolicyPlugin;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Worker;
import org.scmptcp.engine.plugin.PluginCatalog;

/** The plug-ins on this node. OSGi brings and takes them at any time, also before the application has started. */
public final class PluginRegistry {
    private final FaultLog faults;
    /** The oldest first. One that is refused stays, since the one that has its name may go. */
    private final Map<PolicyPlugin, TimedPlugin> offered = new LinkedHashMap<>();
    private Optional<Consumer<PluginCatalog>> listener = Optional.empty();

    public PluginRegistry(FaultLog faults) {
        this.faults = faults;
    }

    /** The listener is given the present catalog, and each later one. */
    public synchronized void start(Lifetime lifetime, Consumer<PluginCatalog> given) {
        lifetime.onStop(this::stop);
        listener = Optional.of(given);
        announce();
    }

    private synchronized void stop() {
        listener = Optional.empty();
        offered.values().forEach(TimedPlugin::stop);
        offered.clear();
    }

    public synchronized void add(PolicyPlugin plugin) {
        offered.computeIfAbsent(plugin, key -> new TimedPlugin(plugin, new Worker("plugin", 1, faults)));
        announce();
    }

    public synchronized void remove(PolicyPlugin plugin) {
        TimedPlugin gone = offered.remove(plugin);
        if (gone != null) {
            announce();
            gone.stop();
        }
    }

    private void announce() {
        listener.ifPresent(each -> each.accept(new PluginCatalog(List.copyOf(offered.keySet()), offered::get)));
    }
}
