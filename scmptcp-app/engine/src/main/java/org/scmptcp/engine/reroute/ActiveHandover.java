package org.scmptcp.engine.reroute;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scmptcp.api.HandoverInfo;
import org.scmptcp.engine.flow.Flow;
import org.scmptcp.engine.plan.Pass;

/** One handover, from its beginning to the end of its link. Times are on the plan's clock. */
final class ActiveHandover {
    final Pass pass;
    final Optional<Pass> successor;
    final long beganAtMs;
    /** From when an access link's subflows are closed. */
    final long closeAtMs;
    /** The connections that have been told to open a subflow. */
    final Set<String> asked = new HashSet<>();
    /** When a connection at its limit was told to close one first. */
    final Map<String, Long> thinnedAtMs = new HashMap<>();
    /** The flows of an access link that this sweep has yet to look at, and what it has found so far. */
    final Deque<Flow> unseen = new ArrayDeque<>();
    Progress partial = new Progress();
    Progress progress = new Progress();

    ActiveHandover(Pass pass, Optional<Pass> successor, long nowMs, long leadMs) {
        this.pass = pass;
        this.successor = successor;
        beganAtMs = nowMs;
        closeAtMs = pass.toMs() - leadMs;
    }

    /** What one sweep found. */
    static final class Progress {
        /** The flows that still depend on the link. */
        int left;
        /** Those of them for which nothing can be done. */
        int stuck;

        HandoverInfo.Stage stage() {
            return left == 0 ? HandoverInfo.Stage.CLEAR
                    : left == stuck ? HandoverInfo.Stage.BLOCKED : HandoverInfo.Stage.UNDER_WAY;
        }
    }
}
