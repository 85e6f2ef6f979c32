package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import org.onlab.packet.IpAddress;

/** A TCP flow, named by the addresses and ports that the switches see. Either end may come first. */
@AutoValue
public abstract class FlowId {
    public abstract IpAddress src();

    public abstract int srcPort();

    public abstract IpAddress dst();

    public abstract int dstPort();

    /**
     * Reads two ends such as {@code 10.0.0.1:5001} or {@code [2001:db8::1]:5001}.
     *
     * @throws ScmptcpException for the field {@code src} or {@code dst}
     */
    public static FlowId parse(String src, String dst) {
        FlowId flow = of(Inputs.endAddress("src", src), Inputs.endPort("src", src),
                Inputs.endAddress("dst", dst), Inputs.endPort("dst", dst));
        if (flow.src().version() != flow.dst().version()) {
            throw new ScmptcpException.BadInput("dst", "the two addresses must be of one IP version");
        }
        return flow;
    }

    /** An address and a port, as {@link #parse} reads them. */
    public static String end(IpAddress address, int port) {
        return (address.isIp6() ? "[" + address + "]" : address) + ":" + port;
    }

    @Override
    public final String toString() {
        return end(src(), srcPort()) + " > " + end(dst(), dstPort());
    }

    public static FlowId of(IpAddress src, int srcPort, IpAddress dst, int dstPort) {
        return new AutoValue_FlowId(src, srcPort, dst, dstPort);
    }
}
