package org.scmptcp.engine;

import java.util.HashMap;
import java.util.Map;
import org.scmptcp.engine.decision.Detour;

/** One source that is over a limit, from then until it has been seen to be calm. */
final class Diversion {
    final Source source;
    /** The limit that it broke, in words. */
    final String cause;
    /** Its rules, without their outputs, and when each was asked for. They are made as its packets come. */
    final Map<Detour, Long> detoursSinceMs = new HashMap<>();
    /** When its rules went in or, on trial, came out. */
    long sinceMs;
    /** A rule's counter cannot tell SYNs from honest data, so only a trial without the rules shows it calm. */
    boolean onTrial;
    int relapses;
    /** Packets that came long after the rule that should have kept them away. */
    int leaked;

    Diversion(Source source, String cause, long nowMs) {
        this.source = source;
        this.cause = cause;
        sinceMs = nowMs;
    }

    String describe() {
        return source.traffic() + " takes plain routes, since " + cause + ".";
    }
}
