package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.onlab.packet.IpAddress;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.HostId;

/** A network interface at a host port. A host with two of them appears twice. */
@AutoValue
public abstract class HostInfo {
    public abstract HostId id();

    /** Its {@code name} annotation. This is anybody's text: never treat it as markup. */
    public abstract Optional<String> name();

    public abstract List<IpAddress> addresses();

    public abstract ConnectPoint location();

    /** What to call it: its name, or else its first address, or else its id. */
    public String label() {
        return name().or(() -> addresses().stream().findFirst().map(IpAddress::toString)).orElse(id().toString());
    }

    public static HostInfo of(HostId id, Optional<String> name, List<IpAddress> addresses, ConnectPoint location) {
        return new AutoValue_HostInfo(id, name, List.copyOf(addresses), location);
    }
}
