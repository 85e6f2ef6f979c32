package org.scmptcp.engine;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.scmptcp.engine.operate.Birth;
import org.scmptcp.engine.operate.Step;

/** What is remembered of a flow for the operator. A subflow's lasts as long as its record, through idle spells. */
final class Dossier {
    static final int MAX_STEPS = 6;

    Birth birth;

    private final List<Step> steps = new ArrayList<>(1);

    Dossier(Birth birth) {
        this.birth = birth;
    }

    void add(Step step) {
        if (steps.size() == MAX_STEPS) {
            steps.remove(0);
        }
        steps.add(step);
    }

    /** The last few choices of a route, oldest first. */
    List<Step> steps() {
        return Collections.unmodifiableList(steps);
    }
}
