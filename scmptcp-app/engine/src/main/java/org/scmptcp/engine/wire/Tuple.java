package org.scmptcp.engine.wire;

import com.google.auto.value.AutoValue;

/** One direction of a TCP or UDP flow. */
@AutoValue
public abstract class Tuple {
    public static final int TCP = 6;
    public static final int UDP = 17;

    /** As IP numbers it. That of a steered flow is {@link #TCP} or {@link #UDP}. */
    public abstract int protocol();

    /** The VLAN id, or {@link Frame#UNTAGGED}. */
    public abstract int vlan();

    public abstract Address src();

    public abstract int srcPort();

    public abstract Address dst();

    public abstract int dstPort();

    public static Tuple of(int protocol, int vlan, Address src, int srcPort, Address dst, int dstPort) {
        return new AutoValue_Tuple(protocol, vlan, src, srcPort, dst, dstPort);
    }

    /** A tuple of TCP. */
    public static Tuple of(int vlan, Address src, int srcPort, Address dst, int dstPort) {
        return of(TCP, vlan, src, srcPort, dst, dstPort);
    }

    public boolean isUdp() {
        return protocol() == UDP;
    }

    /** An equal tuple that takes less room, since most hosts have many flows. */
    public Tuple compact() {
        return of(protocol(), vlan(), src().shared(), srcPort(), dst().shared(), dstPort());
    }

    public Tuple inVlan(int other) {
        return of(protocol(), other, src(), srcPort(), dst(), dstPort());
    }

    public Tuple reversed() {
        return of(protocol(), vlan(), dst(), dstPort(), src(), srcPort());
    }

    /** The same value for both directions. */
    public Tuple canonical() {
        int order = src().compareTo(dst());
        return order < 0 || order == 0 && srcPort() <= dstPort() ? this : reversed();
    }

    @Override
    public final String toString() {
        return endpoint(src(), srcPort()) + " > " + endpoint(dst(), dstPort()) + (isUdp() ? " udp" : "")
                + (vlan() == Frame.UNTAGGED ? "" : " vlan " + vlan());
    }

    private static String endpoint(Address address, int port) {
        return (address.isIpv6() ? "[" + address + "]" : address.toString()) + ":" + port;
    }
}
