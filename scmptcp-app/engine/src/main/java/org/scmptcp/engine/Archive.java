package org.scmptcp.engine;

import java.util.ArrayDeque;
import java.util.Deque;
import org.scmptcp.engine.operate.RouteChange;

/** Bounds the steps, other than each flow's latest, that all dossiers hold together. Each has a route of its own. */
final class Archive {
    static final int LIMIT = 8192;

    private final Deque<Dossier> holders = new ArrayDeque<>();

    void add(Dossier dossier, RouteChange step) {
        dossier.add(step);
        if (dossier.steps().size() > 1) {
            holders.add(dossier);
        }
        if (holders.size() > LIMIT) {
            holders.remove().forgetOldest();
        }
    }
}
