package org.scmptcp.engine.utility;

import java.util.List;

/** One direction of one subflow's data, in the model. */
final class Strand {
    final User user;
    final Pipe[] pipes;
    /** Set by {@link Sharing}. */
    Pipe tightest;
    double bps;
    double keptBps;

    Strand(User user, List<Pipe> pipes) {
        this.user = user;
        this.pipes = pipes.toArray(new Pipe[0]);
    }

    /** One direction of one connection: a term of the objective. */
    static final class User {
        double bps;
        double keptBps;
    }
}
