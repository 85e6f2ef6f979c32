package org.scmptcp.engine.network;

import org.scmptcp.engine.core.Environment;

/** How far this engine has come in taking over from an earlier one, whose rules go on forwarding meanwhile. */
public final class RecoveryPhase {
    /** From the end of a recovery until a poll has deleted the rules that nobody has claimed. */
    public static final long SWEEP_MS = 10_000;

    private final Environment env;
    private boolean underWay;
    private boolean restarted;
    private boolean discovering;
    private long sweptAtMs = Long.MIN_VALUE;

    public RecoveryPhase(Environment env) {
        this.env = env;
    }

    /** After a restart, the controller knows neither the network nor the rules in the switches. */
    public void begin(boolean afterRestart) {
        underWay = true;
        restarted = afterRestart;
        discovering = afterRestart;
    }

    public void endDiscovery() {
        discovering = false;
    }

    public void end() {
        underWay = false;
        sweptAtMs = env.nowMs() + SWEEP_MS;
    }

    public boolean isUnderWay() {
        return underWay;
    }

    /** Tells whether the network is still being found again. */
    public boolean isDiscovering() {
        return discovering;
    }

    /** Tells whether a flow's new rules must replace or outrank any that the controller knows nothing of. */
    public boolean mustOutrank() {
        return underWay && restarted;
    }

    /** Tells whether the switches may hold flows' entries that the controller knows nothing of. */
    public boolean mayHoldUnknownEntries() {
        return restarted && mayHoldEarlierRules();
    }

    /** Tells whether the switches may hold an earlier engine's plain rules, which may lead to this one's. */
    public boolean mayHoldEarlierRules() {
        return underWay || env.nowMs() < sweptAtMs;
    }
}
