package org.scmptcp.app.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.util.Optional;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.config.ConfigFactory;
import org.onosproject.net.config.NetworkConfigRegistry;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.config.basics.SubjectFactories;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Worker;

/**
 * Follows the contact plan in the network configuration. ONOS asks before it stores one, so a bad one never is. It
 * parses the JSON first, and of a repeated key passes on only the last.
 */
public final class PlanConfigWatcher {
    /** ONOS writes a configuration as one entry of its Raft log, which takes 1 MiB. */
    static final int MAX_BYTES = 512 << 10;

    private final ConfigFactory<ApplicationId, PlanConfig> factory =
            new ConfigFactory<>(SubjectFactories.APP_SUBJECT_FACTORY, PlanConfig.class, PlanConfig.KEY) {
                @Override
                public PlanConfig createConfig() {
                    return new PlanConfig(PlanConfigWatcher.this::check);
                }
            };
    private final ApplicationId appId;
    private final NetworkConfigService configs;
    private final NetworkConfigRegistry registry;
    private final KnownNetwork network;
    private volatile boolean started;
    /** The leader's. Any node checks a configuration, and only the leader follows it. */
    private volatile Optional<PlanManager> plans = Optional.empty();
    /** Why the configuration that was there at the start was refused, until a term has been told. */
    private volatile Optional<String> refusedAtStart = Optional.empty();

    public PlanConfigWatcher(ApplicationId appId, NetworkConfigService configs, NetworkConfigRegistry registry,
            KnownNetwork network) {
        this.appId = appId;
        this.configs = configs;
        this.registry = registry;
        this.network = network;
    }

    public void start(Lifetime lifetime) {
        // It keeps the reading off ONOS's event thread.
        Worker thread = lifetime.worker("plan", 1);
        lifetime.listen(configs, event -> {
            if (event.configClass() == PlanConfig.class && appId.equals(event.subject())) {
                thread.execute(this::follow);
            }
        });
        // This has ONOS check the configuration that it was given before the application ran.
        lifetime.register(registry, factory);
        started = true;
    }

    public synchronized void serve(Optional<PlanManager> leaders) {
        plans = leaders;
        if (plans.isPresent()) {
            plans.get().configurationRefused(refusedAtStart);
            refusedAtStart = Optional.empty();
            follow();
        }
    }

    private synchronized void follow() {
        plans.ifPresent(leaders -> leaders.configured(
                Optional.ofNullable(configs.getConfig(appId, PlanConfig.class)).map(PlanConfigWatcher::read)));
    }

    private void refused(Optional<String> cause) {
        refusedAtStart = started ? Optional.empty() : cause;
        plans.ifPresent(leaders -> leaders.configurationRefused(cause));
    }

    private void check(PlanConfig config) {
        try {
            if (!appId.equals(config.subject())) {
                throw new ScmptcpException.BadInput(PlanFormat.WHOLE, "it belongs under apps/" + appId.name());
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
            throw new ScmptcpException.BadInput(PlanFormat.WHOLE, "it has " + bytes.length + " bytes, and the network "
                    + "configuration takes " + MAX_BYTES + "; load it with PUT /onos/scmptcp/v1/plan or scmptcp:plan");
        }
        return PlanFormat.read(new ByteArrayInputStream(bytes), MAX_BYTES);
    }
}
