package org.scmptcp.runtime;

import java.util.List;
import org.onosproject.openflow.controller.Dpid;
import org.onosproject.openflow.controller.OpenFlowMessageListener;
import org.projectfloodlight.openflow.protocol.OFMessage;

/**
 * Hears a switch's messages in the order sent, which an event listener does not. It runs on the thread that
 * delivers that switch's packets, so it must not block.
 */
@FunctionalInterface
public interface IncomingMessages extends OpenFlowMessageListener {
    @Override
    default void handleOutgoingMessage(Dpid dpid, List<OFMessage> messages) {
    }
}
