package org.scmptcp.engine.sflow;

import com.google.auto.value.AutoValue;

/** An interface's name in OpenFlow, from record 1004 of "sFlow OpenFlow Structures". */
@AutoValue
public abstract class OpenFlowPort {
    public abstract long datapathId();

    public abstract long number();

    static OpenFlowPort of(long datapathId, long number) {
        return new AutoValue_OpenFlowPort(datapathId, number);
    }
}
