package org.scmptcp.app.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.onosproject.core.ApplicationId;
import org.onosproject.net.config.Config;
import org.onosproject.net.config.NetworkConfigService;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.runtime.Worker;

/** Records the changes to the application's part of the network configuration, whatever their key. */
public final class ConfigRecorder {
    private static final String NAME = "netcfg";

    private final Auditor auditor;
    private final ApplicationId appId;
    private final BooleanSupplier leading;

    /** Every node hears of a change, so only the leader records it. */
    public ConfigRecorder(Auditor auditor, ApplicationId appId, BooleanSupplier leading) {
        this.auditor = auditor;
        this.appId = appId;
        this.leading = leading;
    }

    public void start(Lifetime lifetime, NetworkConfigService configs) {
        // It keeps the disk and the other nodes off ONOS's event thread.
        Worker thread = lifetime.worker("netcfg", 1);
        lifetime.listen(configs, event -> {
            Config<?> now = event.config().orElse(null);
            Config<?> either = now == null ? event.prevConfig().orElse(null) : now;
            if (either != null && appId.equals(event.subject()) && leading.getAsBoolean()) {
                thread.execute(() -> record(either.key(), Optional.ofNullable(now).map(it -> it.node().toString())));
            }
        });
    }

    /** ONOS announces a configuration again when the application starts, and that is no change. */
    void record(String key, Optional<String> json) {
        String start = "key=" + key + ", ";
        String detail = start
                + json.map(text -> "sha256=" + Hashing.sha256().hashString(text, UTF_8)).orElse("removed");
        Optional<String> last = auditor.trail.lines().stream().map(line -> line.entry)
                .filter(entry -> entry.name().equals(NAME) && entry.detail().startsWith(start))
                .reduce((earlier, later) -> later).map(entry -> entry.detail());
        if (!last.equals(Optional.of(detail))) {
            auditor.changedThroughOnos(NAME, detail, Optional.empty());
        }
    }
}
