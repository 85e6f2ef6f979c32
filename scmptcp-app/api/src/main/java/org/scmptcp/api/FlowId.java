package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Map;
import org.onlab.packet.IpAddress;

/** A flow, named by its protocol and the addresses and ports that the switches see. Either end may come first. */
@AutoValue
public abstract class FlowId {
    /** MPTCP is TCP, and QUIC is UDP. */
    public enum Protocol { TCP, UDP }

    public abstract Protocol protocol();

    public abstract IpAddress src();

    public abstract int srcPort();

    public abstract IpAddress dst();

    public abstract int dstPort();

    /**
     * Reads the two ends of a TCP flow, such as {@code 10.0.0.1:5001} or {@code [2001:db8::1]:5001}.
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

    /** The flow of a protocol between the same ends. */
    public FlowId over(Protocol other) {
        return new AutoValue_FlowId(other, src(), srcPort(), dst(), dstPort());
    }

    /**
     * The same for {@code tcp} or {@code udp}.
     *
     * @throws ScmptcpException for the field {@code protocol}
     */
    public FlowId over(String name) {
        return over(new Inputs(Map.of("protocol", name), List.of("protocol")).constant("protocol", Protocol.class)
                .orElse(protocol()));
    }

    /** An address and a port, as {@link #parse} reads them. */
    public static String end(IpAddress address, int port) {
        return (address.isIp6() ? "[" + address + "]" : address) + ":" + port;
    }

    @Override
    public final String toString() {
        return end(src(), srcPort()) + " > " + end(dst(), dstPort()) + (protocol() == Protocol.UDP ? " udp" : "");
    }

    /** A flow of TCP. */
    public static FlowId of(IpAddress src, int srcPort, IpAddress dst, int dstPort) {
        return new AutoValue_FlowId(Protocol.TCP, src, srcPort, dst, dstPort);
    }
}
