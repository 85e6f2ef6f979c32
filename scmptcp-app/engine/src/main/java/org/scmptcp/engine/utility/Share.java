package org.scmptcp.engine.utility;

import java.util.List;

/** What one direction of one subflow's data gets of its resources, in the model. */
final class Share {
    final User user;
    final Resource[] resources;
    /** Set by {@link MaxMinSharing}. */
    Resource tightest;
    double bps;
    double keptBps;

    Share(User user, List<Resource> resources) {
        this.user = user;
        this.resources = resources.toArray(new Resource[0]);
    }

    /** One direction of one connection: a term of the objective. */
    static final class User {
        double bps;
        double keptBps;
    }
}
