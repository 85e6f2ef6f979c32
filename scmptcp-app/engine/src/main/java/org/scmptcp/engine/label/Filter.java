package org.scmptcp.engine.label;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.scmptcp.engine.settings.Prefix;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

/**
 * Frames that must come into a switch without a label. Another application's rule there would miss them, or take the
 * wrong ones, or send them on with the label; or a link cannot carry it. A field that is empty matches all.
 */
@AutoValue
public abstract class Filter {
    /** Of one switch. More are taken for one that matches everything. */
    public static final int LIMIT = 256;

    public abstract Optional<Long> inPort();

    public abstract long dstMac();

    /** It is 0 for any address, here and for the source. */
    public abstract long dstMask();

    public abstract long srcMac();

    public abstract long srcMask();

    /** A VLAN id, or {@link Frame#UNTAGGED}. */
    public abstract Optional<Integer> vlan();

    /** Tell whether it can match TCP at all, and UDP. The four after them matter only then. */
    public abstract boolean tcp();

    public abstract boolean udp();

    public abstract Optional<Prefix> src();

    public abstract Optional<Prefix> dst();

    public abstract Optional<Integer> srcPort();

    public abstract Optional<Integer> dstPort();

    /** Tells whether the rule may send its frames to a neighbour, which must then know what to do with them. */
    public abstract boolean forwards();

    /** It begins by matching everything, and forwarding nothing. */
    public static Builder builder() {
        return new AutoValue_Filter.Builder().dstMac(0).dstMask(0).srcMac(0).srcMask(0).tcp(true).udp(true)
                .forwards(false);
    }

    public boolean appliesAt(Port port) {
        return allows(inPort(), port.number());
    }

    /** Tells whether it could match any frame for a host. */
    public boolean mayMatch(HostKey host) {
        return ((host.mac() ^ dstMac()) & dstMask()) == 0 && allows(vlan(), host.vlan());
    }

    /** The same for one direction of a flow. */
    public boolean mayMatch(Tuple tuple, long fromMac, long toMac) {
        return (tuple.isUdp() ? udp() : tcp()) && mayMatch(HostKey.of(toMac, tuple.vlan()))
                && ((fromMac ^ srcMac()) & srcMask()) == 0
                && src().map(prefix -> prefix.contains(tuple.src())).orElse(true)
                && dst().map(prefix -> prefix.contains(tuple.dst())).orElse(true)
                && allows(srcPort(), tuple.srcPort()) && allows(dstPort(), tuple.dstPort());
    }

    private static <T> boolean allows(Optional<T> field, T value) {
        return field.isEmpty() || field.get().equals(value);
    }

    /** Builds a filter. */
    @AutoValue.Builder
    public abstract static class Builder {
        public abstract Builder inPort(Long number);

        public abstract Builder dstMac(long mac);

        public abstract Builder dstMask(long mask);

        public abstract Builder srcMac(long mac);

        public abstract Builder srcMask(long mask);

        public abstract Builder vlan(Integer vlan);

        public abstract Builder tcp(boolean tcp);

        public abstract Builder udp(boolean udp);

        public abstract Builder src(Prefix prefix);

        public abstract Builder dst(Prefix prefix);

        public abstract Builder srcPort(Integer port);

        public abstract Builder dstPort(Integer port);

        public abstract Builder forwards(boolean forwards);

        public abstract Filter build();
    }
}
