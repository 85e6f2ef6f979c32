package org.scmptcp.engine.routing;

import org.scmptcp.engine.load.LoadModel;
import org.scmptcp.engine.topology.ShortestPaths;
import org.scmptcp.engine.topology.Topology;

/** What a policy may look at. */
public interface NetworkView {
    long nowMs();

    Topology topology();

    ShortestPaths shortestPaths();

    LoadModel load();
}
