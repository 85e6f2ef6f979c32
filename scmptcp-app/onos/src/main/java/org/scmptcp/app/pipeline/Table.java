package org.scmptcp.app.pipeline;

import java.util.EnumSet;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.IndexTableId;
import org.onosproject.net.flow.TrafficTreatment;
import org.onosproject.net.packet.PacketPriority;

/**
 * The pipeline's tables, in the order in which a frame passes them. What one tells the next is in {@link Metadata}.
 *
 * <p>A frame has been forwarded before it reaches {@link #SOURCE}. So a missing driver, a full tracking table or a full
 * meter can cost a copy, but never the frame.
 */
public enum Table {
    /** Shared with all other applications. What none of them takes enters the pipeline. */
    ENTRY,
    /** Lets only the frames from links go on to the next three tables, so that no host's frame is read as labelled. */
    GATE,
    /** Reads a label's next code, and counts its digits off. */
    READ,
    /** Forwards by a short code, whose port depends on the one that the frame came by. */
    TURN,
    /** Takes a label that has run out off its frame, or writes the next. */
    ARRIVE,
    /** Reads the flags of a flow whose SYN or SYN/ACK the engine has asked for. */
    HOLD,
    /** Takes such a segment aside. Of any other frame, it notes what its port leads to, and checks the VLAN. */
    PORT,
    /** Labels and forwards steered flows. */
    STEER,
    /** Labels and forwards what hosts send to known hosts elsewhere. */
    INGRESS,
    /** Forwards to this switch's own hosts, and to those whose frames must pass here without a label. */
    FORWARD,
    /** Sends the rest along the flood tree. */
    FLOOD,
    /** Has a host's address resolution copied, and any frame of a host that is not known at its port. */
    SOURCE,
    /** Reads the flags of TCP in the scope, and has its unsteered UDP sampled. */
    WATCH,
    /** Sorts segments by those flags, and by whether they come from a host or go to one. */
    FLAGS,
    /** Looks up an unsteered segment from a host in the switch's connection tracking. */
    LOOKUP,
    /** Reads the mark of its connection. */
    STATE,
    /** Tells by that mark whether it is a third ACK or is to answer the roll call. */
    TRACKED,
    /** Tracks a segment, and gives its connection a new mark. */
    MARK,
    /** Tracks any other segment, since tracking rejects a connection of which it has missed a part. */
    TRACK,
    /** Sends a copy to the controller, through a meter. */
    COPY;

    /** Above the 10 of ONOS's reactive forwarding, and below the 100 of intents. */
    public static final int ENTRY_PRIORITY = 11;
    /** For ARP and neighbour discovery: just above ONOS's own requests for them, which forward nothing. */
    public static final int RESOLUTION_PRIORITY = PacketPriority.CONTROL.priorityValue() + 1;

    /** Leaves the low numbers to applications that have tables of their own. */
    private static final int OFFSET = 40;

    public int id() {
        return this == ENTRY ? 0 : OFFSET + ordinal();
    }

    /** Tells whether a table is the pipeline's alone, which the first is not. */
    public static boolean isOurs(int tableId) {
        return tableId >= GATE.id() && tableId <= COPY.id();
    }

    /** The treatment of a rule in the first table that sends its frames into the pipeline. */
    public static TrafficTreatment enter() {
        return GATE.next().writeMetadata(0, Metadata.ALL).build();
    }

    public boolean has(FlowRule rule) {
        return rule.table().equals(IndexTableId.of(id()));
    }

    /** Tells whether a rule is in this table, in the last one, or between them. */
    boolean spans(Table last, FlowRule rule) {
        return EnumSet.range(this, last).stream().anyMatch(table -> table.has(rule));
    }

    /** A treatment that goes on to this table. */
    TrafficTreatment.Builder next() {
        return DefaultTrafficTreatment.builder().transition(id());
    }

    /** The same, with all of the metadata replaced. */
    TrafficTreatment.Builder next(long metadata) {
        return next().writeMetadata(metadata, Metadata.ALL);
    }
}
