package org.scmptcp.engine.decision;

import com.google.auto.value.AutoValue;
import org.scmptcp.engine.wire.Tuple;

/** The request for one SYN or SYN/ACK at its last switch, so that a command can be put into it. */
@AutoValue
public abstract class Hold {
    /** The switch ends it by itself, so a controller that dies meanwhile costs the handshake one repeat or two. */
    public static final int SECONDS = 2;

    public abstract String switchId();

    /** As the wanted segment has it. */
    public abstract Tuple tuple();

    public abstract long dstMac();

    public static Hold of(String switchId, Tuple tuple, long dstMac) {
        return new AutoValue_Hold(switchId, tuple, dstMac);
    }
}
