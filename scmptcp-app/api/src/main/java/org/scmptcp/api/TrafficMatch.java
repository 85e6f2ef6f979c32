package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;

/**
 * The traffic that a {@link TrafficClass} is about. A flow must meet every list that is not empty, and meets a list by
 * any one of its items. Either end's address or port will do.
 *
 * <p>Each {@code with} method takes items as an operator types them, singly or with commas between them. It throws
 * {@link ScmptcpException.BadInput}, whose field is the list's name.
 */
@AutoValue
public abstract class TrafficMatch {
    public static final TrafficMatch ANY = new AutoValue_TrafficMatch(List.of(), List.of(), List.of(), List.of());

    /** The most items in each list. */
    public static final int MAX_ITEMS = 64;

    /** What an IP packet carries. MPTCP is TCP, QUIC is UDP, and ICMP stands for the pings of IPv4 and IPv6. */
    public enum Protocol { TCP, UDP, ICMP }

    /** Such as {@code 10.1.0.0/16}. */
    public abstract List<String> prefixes();

    public abstract List<PortRange> ports();

    public abstract List<Protocol> protocols();

    /** From 0 to 63. */
    public abstract List<Integer> dscp();

    /** Such as {@code 10.1.0.0/16} or {@code 2001:db8::1}. */
    public TrafficMatch withPrefixes(String... texts) {
        return new AutoValue_TrafficMatch(
                ClassTerms.list("prefixes", texts, ClassTerms::prefix), ports(), protocols(), dscp());
    }

    /** Such as {@code 22} or {@code 5000-5100}. */
    public TrafficMatch withPorts(String... texts) {
        return new AutoValue_TrafficMatch(
                prefixes(), ClassTerms.list("ports", texts, ClassTerms::ports), protocols(), dscp());
    }

    /** Such as {@code udp} or {@code 17}. */
    public TrafficMatch withProtocols(String... texts) {
        return new AutoValue_TrafficMatch(
                prefixes(), ports(), ClassTerms.list("protocols", texts, ClassTerms::protocol), dscp());
    }

    /** Such as {@code 46}, {@code EF}, {@code AF41} or {@code CS1}. */
    public TrafficMatch withDscp(String... texts) {
        return new AutoValue_TrafficMatch(
                prefixes(), ports(), protocols(), ClassTerms.list("dscp", texts, ClassTerms::dscp));
    }

    /** The ports from one to another, both included. */
    @AutoValue
    public abstract static class PortRange {
        public abstract int first();

        public abstract int last();

        static PortRange of(int first, int last) {
            return new AutoValue_TrafficMatch_PortRange(first, last);
        }

        public boolean contains(int port) {
            return first() <= port && port <= last();
        }

        @Override
        public final String toString() {
            return first() == last() ? Integer.toString(first()) : first() + "-" + last();
        }
    }
}
