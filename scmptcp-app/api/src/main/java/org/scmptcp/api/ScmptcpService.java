package org.scmptcp.api;

import java.util.List;

/** What scMPTCP knows. Each call returns a consistent snapshot, and may block briefly. */
public interface ScmptcpService {
    /** The application's name in ONOS. */
    String APP_NAME = "org.scmptcp.app";

    /** The connections on record, live or retained, in the order in which they were first seen. */
    List<ConnectionInfo> connections();

    Status status();
}
