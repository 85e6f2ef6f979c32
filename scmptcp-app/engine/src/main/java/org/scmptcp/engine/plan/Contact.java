package org.scmptcp.engine.plan;

import com.google.auto.value.AutoValue;
import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Longs;
import java.util.Optional;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.wire.Frame;

/** A window in which a link is usable in both directions. It includes its start, and not its end. */
@AutoValue
public abstract class Contact {
    /** The link between two switches, from its lower port. An access link has none. */
    public abstract Optional<Link> link();

    /** The host's interface, if this is an access link. */
    public abstract Optional<HostKey> hostKey();

    /** The switch of an access link, or that at which {@link #link} begins. */
    public abstract String switchId();

    public abstract long fromMs();

    public abstract long toMs();

    /** The capacity away from {@link #switchId}, and toward it too unless there is {@link #backBps}. */
    public abstract Optional<Double> bps();

    public abstract Optional<Double> backBps();

    public abstract Optional<Double> delayMs();

    /** Interfaces with the same terminal belong to one host, and take over from each other. */
    public abstract Optional<String> terminal();

    /** The MPTCP address id that the host has given the interface. */
    public abstract Optional<Integer> addressId();

    public abstract Builder toBuilder();

    public static Contact between(Link link, long fromMs, long toMs) {
        Link canonical = link.canonical();
        return new AutoValue_Contact.Builder().link(Optional.of(canonical)).switchId(canonical.src().switchId())
                .fromMs(fromMs).toMs(toMs).build();
    }

    public static Contact access(HostKey host, String switchId, long fromMs, long toMs) {
        return new AutoValue_Contact.Builder().hostKey(Optional.of(host)).switchId(switchId)
                .fromMs(fromMs).toMs(toMs).build();
    }

    /** The same with a capacity for each direction. The first is that away from the given one of its switches. */
    public final Contact withBps(String fromSwitchId, double thereBps, double returnBps) {
        boolean along = fromSwitchId.equals(switchId());
        return toBuilder().bps(along ? thereBps : returnBps)
                .backBps(Optional.of(along ? returnBps : thereBps).filter(bps -> thereBps != returnBps)).build();
    }

    /** The link's name. An access link's is the switch and the interface's MAC address. */
    public final String place() {
        return link().map(Link::toString).orElseGet(() -> switchId() + "-" + name(hostKey().orElseThrow()));
    }

    /** The link for people, as the subject of a sentence. */
    public final String inWords() {
        return link().map(link -> "The link " + link).orElseGet(
                () -> "The link of " + terminal().orElseGet(() -> name(hostKey().orElseThrow())) + " to " + switchId());
    }

    static String name(HostKey host) {
        return BaseEncoding.base16().lowerCase().withSeparator(":", 2).encode(Longs.toByteArray(host.mac()), 2, 6)
                + (host.vlan() == Frame.UNTAGGED ? "" : "/" + host.vlan());
    }

    final boolean isContinuedBy(Contact next) {
        return toMs() == next.fromMs() && link().equals(next.link()) && switchId().equals(next.switchId());
    }

    /** Adds the optional values to a contact. */
    @AutoValue.Builder
    public abstract static class Builder {
        abstract Builder link(Optional<Link> link);

        abstract Builder hostKey(Optional<HostKey> host);

        abstract Builder switchId(String switchId);

        abstract Builder fromMs(long fromMs);

        abstract Builder toMs(long toMs);

        abstract Builder backBps(Optional<Double> bps);

        public abstract Builder bps(double bps);

        public abstract Builder delayMs(Optional<Double> delayMs);

        public abstract Builder delayMs(double delayMs);

        public abstract Builder terminal(Optional<String> terminal);

        public abstract Builder terminal(String terminal);

        public abstract Builder addressId(Optional<Integer> addressId);

        public abstract Builder addressId(int addressId);

        public abstract Contact build();
    }
}
