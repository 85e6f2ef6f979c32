package org.scmptcp.runtime.weaver.hook;

import java.nio.ByteBuffer;

/**
 * Open vSwitch tells a master that another node has taken its place, in an extension of OpenFlow 1.3. ONOS 2.5.6
 * cannot parse that message, and hangs up on the switch. It learns of the change from its own stores anyway.
 */
public final class RoleStatus {
    private static final int OPENFLOW_13 = 4;
    private static final int TYPE_AT = 1;
    private static final int EXPERIMENTER_AT = 8;
    private static final int SUBTYPE_AT = 12;
    private static final byte ECHO_REPLY = 3;
    private static final byte EXPERIMENTER = 4;
    private static final int ONF = 0x4f4e4600;
    private static final int ROLE_STATUS = 1911;

    private RoleStatus() {
    }

    /** If the next message is such a one, makes it an echo reply, which ONOS ignores. */
    public static void defuse(ByteBuffer unread) {
        int start = unread.position();
        if (unread.remaining() >= SUBTYPE_AT + Integer.BYTES
                && unread.get(start) == OPENFLOW_13 && unread.get(start + TYPE_AT) == EXPERIMENTER
                && unread.getInt(start + EXPERIMENTER_AT) == ONF && unread.getInt(start + SUBTYPE_AT) == ROLE_STATUS) {
            unread.put(start + TYPE_AT, ECHO_REPLY);
        }
    }
}
