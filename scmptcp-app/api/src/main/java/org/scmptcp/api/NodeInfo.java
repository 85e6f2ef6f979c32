package org.scmptcp.api;

import com.google.auto.value.AutoValue;

/** One node of the cluster, as the leader knows it. Its counts are from when the application started there. */
@AutoValue
public abstract class NodeInfo {
    /** How a node stands. */
    public enum Role {
        /** It runs the engine, and owns every connection. */
        LEADER,
        /** It passes on to the leader what it receives, and could take its place. */
        FOLLOWER,
        /** The leader has not heard from it for some seconds. Its counts are the last that were heard. */
        ABSENT
    }

    /** ONOS's id for the node. */
    public abstract String id();

    public abstract Role role();

    /** The packets that it has passed to a leader. */
    public abstract long relayedPackets();

    /** The copies that nobody has read, for want of a leader. The switches have forwarded those packets. */
    public abstract long unsteeredPackets();

    /** The other packets and readings that it could not pass on. */
    public abstract long dropped();

    public NodeInfo as(Role role) {
        return of(id(), role, relayedPackets(), unsteeredPackets(), dropped());
    }

    public static NodeInfo of(String id, Role role, long relayedPackets, long unsteeredPackets, long dropped) {
        return new AutoValue_NodeInfo(id, role, relayedPackets, unsteeredPackets, dropped);
    }
}
