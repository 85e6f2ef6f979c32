package org.scmptcp.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.config.ConfigFactory;
import org.onosproject.net.config.NetworkConfigListener;
import org.onosproject.net.config.NetworkConfigRegistry;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.config.basics.SubjectFactories;
import org.scmptcp.api.ScmptcpException;

/** Follows the contact plan in the network configuration. ONOS asks before it stores one, so a bad one never is. */
final class PlanConfigs {
    /** ONOS writes a configuration as one entry of its Raft log, which takes 1 MiB. */
    static final int MAX_BYTES = 512 << 10;

    private final ConfigFactory<ApplicationId, PlanConfig> factory =
            new ConfigFactory<>(SubjectFactories.APP_SUBJECT_FACTORY, PlanConfig.class, PlanConfig.KEY) {
                @Override
                public PlanConfig createConfig() {
                    return new PlanConfig(PlanConfigs.this::check);
                }
            };
    private final ApplicationId appId;
    private final NetworkConfigService configs;
    private final NetworkConfigRegistry registry;
    private final KnownNetwork network;
    private final NetworkConfigListener listener;
    private volatile boolean started;
    /** The leader's. Any node checks a configuration, and only the leader follows it. */
    private volatile Optional<Plans> plans = Optional.empty();
    /** Why the configuration that was there at the start was refused, until a term has been told. */
    private volatile Optional<String> refusedAtStart = Optional.empty();

    /** The executor keeps the reading off ONOS's event thread. */
    PlanConfigs(ApplicationId appId, NetworkConfigService configs, NetworkConfigRegistry registry,
            KnownNetwork network, Executor executor) {
        this.appId = appId;
        this.configs = configs;
        this.registry = registry;
        this.network = network;
        listener = event -> {
            if (event.configClass() == PlanConfig.class && appId.equals(event.subject())) {
                executor.execute(this::follow);
            }
        };
    }

    void start() {
        configs.addListener(listener);
        // This has ONOS check the configuration that it was given before the application ran.
        registry.registerConfigFactory(factory);
        started = true;
    }

    synchronized void serve(Optional<Plans> leaders) {
        plans = leaders;
        if (plans.isPresent()) {
            plans.get().configurationRefused(refusedAtStart);
            refusedAtStart = Optional.empty();
            follow();
        }
    }

    void stop() {
        configs.removeListener(listener);
        registry.unregisterConfigFactory(factory);
    }

    private synchronized void follow() {
        plans.ifPresent(leaders -> leaders.configured(
                Optional.ofNullable(configs.getConfig(appId, PlanConfig.class)).map(PlanConfigs::read)));
    }

    private void refused(Optional<String> cause) {
        refusedAtStart = started ? Optional.empty() : cause;
        plans.ifPresent(leaders -> leaders.configurationRefused(cause));
    }

    private void check(PlanConfig config) {
        try {
            if (!appId.equals(config.subject())) {
                throw new ScmptcpException.BadInput(PlanEntry.WHOLE, "it belongs under apps/" + appId.name());
            }
            PlanDocument document = read(config);
            // A configuration often comes before its switches. Then what is unknown gives a warning instead.
            if (started && !network.isEmpty()) {
                network.snapshot().require(document.plan);
            }
            refused(Optional.empty());
        } catch (ScmptcpException e) {
            String cause = e.field() + ": " + e.getMessage();
            refused(Optional.of(cause));
            throw new IllegalArgumentException(cause, e);
        }
    }

    private static PlanDocument read(PlanConfig config) {
        byte[] bytes = config.node().toString().getBytes(UTF_8);
        if (bytes.length > MAX_BYTES) {
            throw new ScmptcpException.BadInput(PlanEntry.WHOLE, "it has " + bytes.length + " bytes, and the network "
                    + "configuration takes " + MAX_BYTES + "; load it with PUT /onos/scmptcp/v1/plan or scmptcp:plan");
        }
        return PlanReader.read(new ByteArrayInputStream(bytes), MAX_BYTES);
    }
}
