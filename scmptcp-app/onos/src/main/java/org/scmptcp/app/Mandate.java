package org.scmptcp.app;

/** This node's right to act for one term of office. It lapses unless it is renewed, and once revoked it is over. */
final class Mandate {
    static final long FOR_EVER = Long.MAX_VALUE;
    private static final long REVOKED = Long.MIN_VALUE;

    /** ONOS's number for the term, from 1. */
    final long term;
    /** When the term began, since 1970. Unlike the number, it goes on rising when ONOS's stores are lost. */
    final long beganAtMs;

    private volatile long untilMs;

    Mandate(long term, long beganAtMs, long untilMs) {
        this.term = term;
        this.beganAtMs = beganAtMs;
        this.untilMs = untilMs;
    }

    static Mandate revoked() {
        return new Mandate(1, 0, REVOKED);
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

    boolean isValid() {
        long until = untilMs;
        return until == FOR_EVER || EngineLoop.nowMs() < until;
    }

    /** Waits while it has lapsed, and tells whether it is valid. An interrupt ends the wait. */
    boolean await() {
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
