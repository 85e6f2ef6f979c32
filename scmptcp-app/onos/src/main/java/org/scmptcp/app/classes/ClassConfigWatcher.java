package org.scmptcp.app.classes;

import java.util.List;
import java.util.Optional;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.config.ConfigFactory;
import org.onosproject.net.config.NetworkConfigEvent;
import org.onosproject.net.config.NetworkConfigRegistry;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.config.basics.SubjectFactories;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Worker;

/** Follows the classes in the network configuration. Any node checks a list, and only the leader applies it. */
public final class ClassConfigWatcher {
    private final ApplicationId appId;
    private final NetworkConfigService configs;
    private volatile boolean started;

    /** ONOS tells whoever posts a list why it is refused, but drops one from start-up without a cause. */
    private volatile Warning refusedAtStart;
    private Optional<ClassManager> leaders = Optional.empty();

    public ClassConfigWatcher(ApplicationId appId, NetworkConfigService configs) {
        this.appId = appId;
        this.configs = configs;
    }

    public void start(Lifetime lifetime, NetworkConfigRegistry registry) {
        // It keeps the wait for the engine off ONOS's event thread.
        Worker thread = lifetime.worker("classes", 1);
        lifetime.listen(configs, event -> {
            if (event.configClass() == ClassConfig.class && appId.equals(event.subject())) {
                if (started && event.type() == NetworkConfigEvent.Type.CONFIG_ADDED) {
                    refusedAtStart = null;
                }
                thread.execute(this::follow);
            }
        });
        // This has ONOS check the list that it was given before the application ran.
        lifetime.register(registry,
                new ConfigFactory<>(SubjectFactories.APP_SUBJECT_FACTORY, ClassConfig.class, ClassConfig.KEY) {
                    @Override
                    public ClassConfig createConfig() {
                        return new ClassConfig(ClassConfigWatcher.this::refused);
                    }
                });
        started = true;
    }

    public synchronized void serve(Optional<ClassManager> manager) {
        leaders = manager;
        follow();
    }

    public Optional<Warning> warning() {
        return Optional.ofNullable(refusedAtStart);
    }

    private synchronized void follow() {
        leaders.ifPresent(manager -> manager.configured(Optional.ofNullable(configs.getConfig(appId, ClassConfig.class))
                .map(ClassConfig::classes).orElse(List.of())));
    }

    private void refused(String cause) {
        if (!started) {
            refusedAtStart = WarningKind.CLASSES_REFUSED.warning(
                    "The classes in the network configuration were refused at start-up: " + cause + ".");
        }
    }
}
