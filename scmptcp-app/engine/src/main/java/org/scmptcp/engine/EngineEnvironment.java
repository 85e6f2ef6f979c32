package org.scmptcp.engine;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.operate.EventLog;
import org.scmptcp.engine.settings.ClassList;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.util.Scheduler;

/** The {@link Environment} as the {@link Engine} has it, which alone sets the time and the settings. */
final class EngineEnvironment implements Environment {
    private final Scheduler scheduler = new Scheduler(this::nowMs);
    private final EventLog events = new EventLog(this::nowMs);
    private final Map<Counter, Long> counters = new EnumMap<>(Counter.class);
    private List<Decision> decisions = new ArrayList<>();
    private Settings settings = Settings.DEFAULTS;
    private ClassList classes = ClassList.EMPTY;
    private long nowMs;

    /** Runs the handling of one event, and returns what was decided meanwhile. */
    List<Decision> at(long timeMs, Runnable handling) {
        nowMs = timeMs;
        handling.run();
        List<Decision> made = decisions;
        decisions = new ArrayList<>();
        return made;
    }

    void tick() {
        scheduler.tick();
    }

    void runJobsBy(Consumer<Runnable> runner) {
        scheduler.runJobsBy(runner);
    }

    void setSettings(Settings newSettings) {
        settings = newSettings;
    }

    void setClasses(ClassList newClasses) {
        classes = newClasses;
    }

    long counted(Counter counter) {
        return counters.getOrDefault(counter, 0L);
    }

    @Override
    public long nowMs() {
        return nowMs;
    }

    @Override
    public Scheduler.Job every(long periodMs, Runnable work) {
        return scheduler.every(periodMs, work);
    }

    @Override
    public Settings settings() {
        return settings;
    }

    @Override
    public ClassList classes() {
        return classes;
    }

    @Override
    public void count(Counter counter) {
        counters.merge(counter, 1L, Long::sum);
    }

    @Override
    public EventLog events() {
        return events;
    }

    @Override
    public void decide(Decision decision) {
        decisions.add(decision);
    }
}
