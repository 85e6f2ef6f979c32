package org.scmptcp.engine;

import java.util.List;
import java.util.function.Consumer;
import org.scmptcp.engine.balance.Rebalancer;
import org.scmptcp.engine.operate.Effort;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.ConnectionStore;

/** What the simulator, the inspector and the benchmarks need beyond {@link Engine}. The controller must use none. */
public final class Tools {
    /** They protect a real controller and real switches. The value 0 turns each off. */
    public static final List<Setting<Integer>> DEFENCES = List.of(Settings.SHORT_IDLE_TIMEOUT_S, Settings.MAX_FLOW_RATE,
            Settings.MAX_PORT_RATE, Settings.MAX_PORT_FLOWS, Settings.MAX_PORT_STATIONS, Settings.MAX_SWITCH_RULES);

    private Tools() {
    }

    public static Settings withoutDefences() {
        Settings settings = Settings.DEFAULTS;
        for (Setting<Integer> defence : DEFENCES) {
            settings = settings.with(defence, "0");
        }
        return settings;
    }

    /** An engine that groups a join by its token alone, since a capture may lack one direction or an option's end. */
    public static Engine forCaptures(ConnectionStore store) {
        return new Engine("inspector", store, false);
    }

    /** Has all the recurring work of the package {@code balance}, which holds the optimiser, run by a timer. */
    public static void timeBalancing(Engine engine, Consumer<Runnable> timer) {
        String balancing = Rebalancer.class.getPackageName();
        engine.runJobsBy(work -> {
            if (work.getClass().getPackageName().equals(balancing)) {
                timer.accept(work);
            } else {
                work.run();
            }
        });
    }

    public static Effort effort(Engine engine) {
        return engine.effort();
    }
}
