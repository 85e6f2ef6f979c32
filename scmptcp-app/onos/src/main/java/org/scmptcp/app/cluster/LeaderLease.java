package org.scmptcp.app.cluster;

import org.scmptcp.app.runtime.Time;

/** This node's right to act as the leader for one term. It lapses unless it is renewed, and once revoked it is over. */
public final class LeaderLease {
    static final long FOR_EVER = Long.MAX_VALUE;
    private static final long REVOKED = Long.MIN_VALUE;

    /** ONOS's number for the term, from 1. */
    public final long term;
    /** When the term began, since 1970. Unlike the number, it goes on rising when ONOS's stores are lost. */
    final long beganAtMs;

    private volatile long untilMs;

    LeaderLease(long term, long beganAtMs, long untilMs) {
        this.term = term;
        this.beganAtMs = beganAtMs;
        this.untilMs = untilMs;
    }

    public static LeaderLease revoked() {
        return new LeaderLease(1, 0, REVOKED);
    }

    synchronized void renew(long newUntilMs) {
        if (!isRevoked()) {
            untilMs = newUntilMs;
            notifyAll();
        }
    }

    void revoke() {
        renew(REVOKED);
    }

    boolean isRevoked() {
        return untilMs == REVOKED;
    }

    public boolean isValid() {
        long until = untilMs;
        return until == FOR_EVER || Time.nowMs() < until;
    }

    /** Waits while it has lapsed, and tells whether it is valid. An interrupt ends the wait. */
    public boolean await() {
        return isValid() || awaitRenewal();
    }

    private synchronized boolean awaitRenewal() {
        try {
            while (!isValid() && !isRevoked()) {
                wait();
            }
            return !isRevoked();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
