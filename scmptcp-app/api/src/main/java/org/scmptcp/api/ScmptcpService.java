package org.scmptcp.api;

import java.util.List;
import java.util.Optional;
import org.onosproject.net.DeviceId;

/**
 * What scMPTCP knows, and what an operator can have it do. Each call may block briefly.
 *
 * <p>A subflow is named by its connection's id and its source port. An action returns once it is under way. One that
 * cannot be taken throws {@link IllegalArgumentException} with the cause.
 */
public interface ScmptcpService {
    /** The application's name in ONOS. */
    String APP_NAME = "org.scmptcp.app";

    /** The connections on record, live or retained, in the order in which they were first seen. */
    List<ConnectionInfo> connections();

    /** The load on each direction of each usable link, sorted by its source. */
    List<LinkInfo> links();

    Status status();

    /**
     * Tells a host to open more subflows between the same addresses as one that it has.
     *
     * @param addressId the MPTCP id of another of the host's addresses, to start them from
     */
    void open(String connectionId, int srcPort, int count, Optional<Integer> addressId, boolean backup);

    /** Tells a host to close a subflow, which must not be the connection's last. */
    void close(String connectionId, int srcPort);

    /** Moves a subflow without loss: to the given path or, if that is empty, to the one that the policy prefers now. */
    void reroute(String connectionId, int srcPort, List<DeviceId> path);
}
