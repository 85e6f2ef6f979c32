package org.scmptcp.engine.decision;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Address;

/** A rule that keeps some of a host port's unpinned frames from the engine. A field that is empty matches anything. */
@AutoValue
public abstract class Detour {
    public abstract Port inPort();

    public abstract Optional<Long> srcMac();

    public abstract Optional<Address> src();

    /** With one, the rule outranks interception. Without, it takes only the IP packets that no plain rule does. */
    public abstract Optional<Station> destination();

    public abstract Optional<Address> dst();

    /** Empty if the frames are dropped. */
    public abstract Optional<Port> outPort();

    public static Detour from(Port inPort, long srcMac, Optional<Address> src, Station destination) {
        return new AutoValue_Detour(
                inPort, Optional.of(srcMac), src, Optional.of(destination), Optional.empty(), Optional.empty());
    }

    public static Detour toward(Port inPort, Station destination, Optional<Address> dst) {
        return new AutoValue_Detour(
                inPort, Optional.empty(), Optional.empty(), Optional.of(destination), dst, Optional.empty());
    }

    public static Detour ofRest(Port inPort) {
        return new AutoValue_Detour(
                inPort, Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());
    }

    public Detour leavingBy(Optional<Port> outPort) {
        return new AutoValue_Detour(inPort(), srcMac(), src(), destination(), dst(), outPort);
    }
}
